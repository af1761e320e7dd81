"""Makes a segmentor faster, with the same outputs."""

from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from functools import cache
from typing import Any

import torch
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from torch import Tensor, nn

from ...errors import UserError
from ...models.decode_heads.base import PyramidHead
from ..postprocess import class_indices, to_frame
from .cpu_kernels import fast_products
from .folding import fold


def optimize_for_inference(
    model: Any,
    *,
    half: bool = False,
    compile: bool = False,
    onednn: bool = True,
    inplace: bool = False,
) -> Any:
    """Return a faster segmentor with the same modes and outputs, for any input size.

    The result can be neither trained nor saved.

    Args:
        model: Any mmseg EncoderDecoder.
        half: Whether to compute in float16 on a GPU, or in bfloat16 on a CPU.
        compile: Whether to add torch.compile, with CUDA graphs on a GPU. Each new input size is
            compiled again.
        onednn: Whether a CPU with AVX-512 gives its matrix products to oneDNN.
        inplace: Whether to change `model` itself, which spares a copy.
    """
    if not isinstance(model, EncoderDecoder):
        raise UserError(f"Give optimize_for_inference an EncoderDecoder, not {type(model)}.")
    model = accelerate(model if inplace else deepcopy(model), onednn=onednn)
    if not model.is_folded:
        fold(model.eval().requires_grad_(False))
        for layer in model.eval().requires_grad_(False).modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                layer.to(memory_format=torch.channels_last)
    model.is_folded, model.in_half, model.is_compiled = True, half, compile
    return model


def accelerate(model: Any, *, onednn: bool = True) -> Any:
    """Give an EncoderDecoder, in place, the speed-ups that also hold in training.

    They change no weight. Any other kind of segmentor is returned as it is.

    Args:
        model: The segmentor.
        onednn: Whether a CPU with AVX-512 gives its matrix products to oneDNN.
    """
    if isinstance(model, EncoderDecoder):
        if not isinstance(model, FastSegmentor):
            model.__class__ = _fast_subclass(model.__class__)
        model.uses_onednn = onednn
    return model


class FastSegmentor(EncoderDecoder):
    """The faster methods that `accelerate` mixes into an EncoderDecoder, or a subclass of it."""

    is_folded = in_half = is_compiled = uses_onednn = False

    def __reduce_ex__(self, protocol: Any) -> Any:
        # The instance's class is made at run time, so pickle cannot find it by name.
        return _blank, (self.plain_class,), self.__getstate__()

    def forward(self, inputs: Tensor, data_samples: Any = None, mode: str = "tensor") -> Any:
        """Run mmseg's `forward`, through oneDNN where that helps.

        In "predict" mode, `encode_decode` enters that context itself.
        """
        with self._products(inputs) if mode != "predict" else nullcontext():
            return super().forward(inputs, data_samples, mode)

    def head_logits(self, inputs: Tensor) -> Tensor:
        """Return float32 logits at the head's own size.

        Args:
            inputs: A normalised (B, C, H, W) batch.
        """
        with torch.autocast(inputs.device.type, enabled=self.in_half), self._products(inputs):
            if self.is_compiled:  # Clone, as a CUDA graph's next replay overwrites its output.
                return _compiled()(self, inputs).clone().float()
            return _forward(self, inputs).float()

    def only_upsamples_head_logits(self) -> bool:
        """Return True if predicting is `head_logits` and then the usual post-processing alone."""
        steps = "predict", "inference", "whole_inference", "encode_decode", "postprocess_result"
        head = type(self.decode_head)
        upsamplers = BaseDecodeHead.predict_by_feat, PyramidHead.predict_by_feat
        return (
            all(getattr(type(self), step) is getattr(FastSegmentor, step) for step in steps)
            and self.test_cfg.get("mode", "whole") == "whole"
            and head.predict is BaseDecodeHead.predict
            and head.predict_by_feat in upsamplers
        )

    def encode_decode(self, inputs: Tensor, batch_img_metas: list[dict[str, Any]]) -> Tensor:
        """Return mmseg's logits, computed in half precision or compiled if that was asked for."""
        if self.in_half or self.is_compiled:
            return self.decode_head.predict_by_feat(self.head_logits(inputs), batch_img_metas)
        with self._products(inputs):
            return super().encode_decode(inputs, batch_img_metas)

    def postprocess_result(self, seg_logits: Tensor, data_samples: Any = None) -> Any:
        """Return mmseg's result, but skip its resize to an unchanged size and its slow argmax."""
        if data_samples is None:
            return super().postprocess_result(seg_logits, data_samples)
        for logits, sample in zip(seg_logits.split(1), data_samples, strict=True):
            logits = to_frame(logits, logits.shape[2:], sample, self.align_corners)[0]
            sample.pred_sem_seg = PixelData(data=class_indices(logits, self.decode_head)[None])
            # For a single logit, mmseg stores the probability.
            sample.seg_logits = PixelData(data=logits if len(logits) > 1 else logits.sigmoid())
        return data_samples

    def _products(self, inputs: Tensor) -> AbstractContextManager[Any]:
        """Return the context that routes matrix products to oneDNN, if the model uses it."""
        return fast_products(inputs) if self.uses_onednn and not self.is_compiled else nullcontext()


@cache
def _fast_subclass(kind: Any) -> type:
    """Return the subclass of a segmentor class that also inherits from FastSegmentor."""
    # FastSegmentor comes after a user's subclass, so that the user's overrides still apply.
    bases = (FastSegmentor,) if kind is EncoderDecoder else (kind, FastSegmentor)
    return type(kind.__name__, bases, {"__module__": kind.__module__, "plain_class": kind})


def _blank(kind: type) -> Any:
    """Return an uninitialised instance of the fast subclass, for pickle and deepcopy to fill."""
    return object.__new__(_fast_subclass(kind))


@cache
def _compiled() -> Any:
    return torch.compile(_forward, mode="reduce-overhead", dynamic=False)


def _forward(model: Any, inputs: Tensor) -> Tensor:
    return model.decode_head.forward(model.extract_feat(inputs))
