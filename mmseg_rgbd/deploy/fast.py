"""Makes a segmentor faster, with the same outputs."""

from copy import deepcopy
from functools import cache
from typing import Any

import torch
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from ..errors import UserError
from ..layers.best_class import best_class
from ..layers.cpu_kernels import fast_products
from ..layers.resize import resize_to
from ..structures import WIDENS_LATER
from .folding import fold


def optimize_for_inference(
    model: Any, *, half: bool = False, compile: bool = False, inplace: bool = False
) -> Any:
    """Return a copy of an EncoderDecoder with the same modes and outputs, for any input size.

    It can be neither trained nor saved. `half` computes in float16 on a GPU, and in bfloat16 on a
    CPU. `compile` adds torch.compile, with CUDA graphs on a GPU, at a cost for each new input size.
    """
    if not isinstance(model, EncoderDecoder):
        raise UserError(f"Give optimize_for_inference an EncoderDecoder, not {type(model)}.")
    model = accelerate(model if inplace else deepcopy(model))
    if not model.is_folded:
        fold(model.eval().requires_grad_(False))
        for layer in model.eval().requires_grad_(False).modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                layer.to(memory_format=torch.channels_last)
    model.is_folded, model.in_half, model.is_compiled = True, half, compile
    return model


def accelerate(model: Any) -> Any:
    """In place, give an EncoderDecoder what also holds in training, and changes no weight."""
    if isinstance(model, EncoderDecoder) and not isinstance(model, _Accelerated):
        model.__class__ = _accelerated(model.__class__)
    return model


def can_leave_narrow(model: Any) -> bool:
    """Whether it heeds WIDENS_LATER."""
    postprocess = getattr(type(model), "postprocess_result", None)
    return postprocess is _Accelerated.postprocess_result and model.out_channels > 1


@cache
def _accelerated(kind: Any) -> type:
    # After a subclass, whose own methods must stay in force.
    bases = (_Accelerated,) if kind is EncoderDecoder else (kind, _Accelerated)
    return type(kind.__name__, bases, {"__module__": kind.__module__, "plain_class": kind})


class _Accelerated(EncoderDecoder):
    is_folded = in_half = is_compiled = False

    def __reduce_ex__(self, protocol: Any) -> Any:
        # This class is made at run time, so pickle cannot find it by name.
        return _blank, (self.plain_class,), self.__getstate__()

    def forward(self, inputs: Tensor, data_samples: Any = None, mode: str = "tensor") -> Any:
        if mode == "predict":
            return super().forward(inputs, data_samples, mode)
        with fast_products(inputs):
            return super().forward(inputs, data_samples, mode)

    def encode_decode(self, inputs: Tensor, batch_img_metas: list[dict[str, Any]]) -> Tensor:
        if not (self.in_half or self.is_compiled):
            with fast_products(inputs):
                return super().encode_decode(inputs, batch_img_metas)
        with torch.autocast(inputs.device.type, enabled=self.in_half):
            # A CUDA graph's next replay overwrites its output.
            logits = _compiled()(self, inputs).clone() if self.is_compiled else self(inputs)
        return self.decode_head.predict_by_feat(logits.float(), batch_img_metas)

    def postprocess_result(self, seg_logits: Tensor, data_samples: Any = None) -> Any:
        """mmseg's, without its resize to the size that the logits have, and its slow argmax."""
        if seg_logits.shape[1] == 1 or data_samples is None:
            return super().postprocess_result(seg_logits, data_samples)
        for logits, sample in zip(seg_logits.split(1), data_samples, strict=True):
            logits = _as_on_disk(logits, sample, self.align_corners)
            sample.seg_logits = PixelData(data=logits)
            if not sample.get(WIDENS_LATER):
                sample.pred_sem_seg = PixelData(data=best_class(logits)[None])
        return data_samples


def _blank(kind: type) -> Any:
    return object.__new__(_accelerated(kind))


@cache
def _compiled() -> Any:
    return torch.compile(_head_logits, mode="reduce-overhead", dynamic=False)


def _head_logits(model: Any, inputs: Tensor) -> Tensor:
    return model.decode_head.forward(model.extract_feat(inputs))


def _as_on_disk(logits: Tensor, sample: SegDataSample, align_corners: bool) -> Tensor:
    """(1, K, H, W) to (K, h, w): unpadded, mirrored back, and at the label's size."""
    left, right, top, bottom = sample.get("img_padding_size", sample.get("padding_size", [0] * 4))
    logits = logits[..., top : logits.shape[2] - bottom, left : logits.shape[3] - right]
    if sample.get("flip"):
        logits = logits.flip({"horizontal": 3, "vertical": 2}[sample.flip_direction])
    size = (sample.ori_shape[0], logits.shape[3]) if sample.get(WIDENS_LATER) else sample.ori_shape
    return resize_to(logits, size, align_corners=align_corners)[0]
