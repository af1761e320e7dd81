"""Segmenting one frame with a trained model."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import torch
from mmengine.config import Config
from torch import Tensor

from ..checkpoints.resolver import DEFAULT_MODEL, ModelSource, resolve_model
from ..datasets.transforms.loading import load_frame
from ..files.images import ImageSource
from .fast.segmentor import FastSegmentor
from .postprocess import bands_on_frame, class_indices, confidence_in
from .segmentation import Segmentation
from .trained import load_model

_MOST_WORKERS = 4  # Each holds a frame's maps.


class ReadFrame(NamedTuple):
    """A frame on its way from `read` to `segment`.

    Args:
        loaded: Its colour and its depth in metres, at their own size.
        prepared: The model's input.
    """

    loaded: dict[str, Any]
    prepared: dict[str, Any]


class RGBDInferencer:
    """Segments frames with a trained model. Call it with `(rgb, depth)`, as paths or arrays.

    It needs no data set on the disk.

    Args:
        model: A shipped model's name, a model file or a work folder. The default is nyuv2-small.
        config: In place of `model`, the config of a checkpoint.
        checkpoint: The weights that go with `config`.
        encoder: A local copy of a model file's frozen weights, or its folder.
        device: Where the model runs. The default is a GPU if there is one.
        options: Settings to change in the model's config, by dotted key.
        half: Whether to compute in half precision.
        compile: Whether to use torch.compile, which is meant for GPUs.
    """

    def __init__(
        self,
        *,
        model: str | Path | ModelSource | None = None,
        config: str | Path | Config | None = None,
        checkpoint: str | Path | None = None,
        encoder: str | Path | None = None,
        device: str | None = None,
        options: Mapping[str, Any] | None = None,
        half: bool = False,
        compile: bool = False,
    ) -> None:
        if model is None and config is None and checkpoint is None:
            model = DEFAULT_MODEL
        source = resolve_model(model, config, checkpoint)
        trained = load_model(source, options, encoder=encoder, device=device)
        trained.optimise(half=half, compile=compile)
        self.trained, self._is_compiled = trained, compile
        self.pipeline, self.coding = trained.unlabelled, trained.coding
        self.model, self.classes, self.palette = trained.model, trained.classes, trained.palette
        self.depth_format = trained.depth_format

    def __call__(
        self, rgb: ImageSource, depth: ImageSource, *, confidence: bool = False, **reading: Any
    ) -> Segmentation:
        """Segment one frame.

        Args:
            rgb: The colour image's path, or an (H, W, 3) array with red first.
            depth: The depth image's path, or an (H, W) array.
            confidence: Whether to compute the probability of each pixel's class too.
            **reading: The `depth_scale`, `max_depth` and `intrinsics` of `read`.
        """
        return self.segment(self.read(rgb, depth, **reading), confidence=confidence)

    def read(
        self,
        rgb: ImageSource,
        depth: ImageSource,
        *,
        depth_scale: float | None = None,
        max_depth: float | None = None,
        intrinsics: Sequence[float] | None = None,
    ) -> ReadFrame:
        """Do the first half of a call: read and prepare a frame. It may run in another thread.

        Args:
            rgb: The colour image's path, or an (H, W, 3) array with red first.
            depth: The depth image's path, or an (H, W) array.
            depth_scale: Depth's units per metre. Without it, a float array is metres, and anything
                else is read as the model's data set reads its files.
            max_depth: The distance in metres past which a reading counts as missing.
            intrinsics: The colour camera's fx, fy, cx and cy, in pixels.
        """
        form = self.depth_format.for_frame(depth, depth_scale, max_depth)
        loaded = load_frame(rgb, depth, form, intrinsics)
        return ReadFrame(loaded, self.pipeline(dict(loaded)))

    @torch.inference_mode()
    def segment(self, frame: ReadFrame, *, confidence: bool = False) -> Segmentation:
        """Do the second half of a call: run the model, and label the frame.

        Args:
            frame: What `read` returned.
            confidence: Whether to compute the probability of each pixel's class too.
        """
        chosen, probabilities = [], []
        for band, logits in self._bands(frame):
            chosen.append(band.byte())
            if confidence:
                probabilities.append(confidence_in(band, logits))
        indices = torch.cat(chosen).cpu().numpy()
        return Segmentation(
            labels=self.coding.to_ids(indices),
            indices=indices,
            classes=self.classes,
            palette=self.palette,
            rgb=cv2.cvtColor(frame.loaded["img"], cv2.COLOR_BGR2RGB),
            depth=frame.loaded["depth"],
            intrinsics=frame.loaded["intrinsics"],
            confidence=torch.cat(probabilities).cpu().numpy() if confidence else None,
        )

    def _bands(self, frame: ReadFrame) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield the (rows, W) class indices and (K, rows, W) logits of the frame, from the top."""
        model, prepared = self.model, frame.prepared
        batch = {"inputs": [prepared["inputs"]], "data_samples": [prepared["data_samples"].new()]}
        if isinstance(model, FastSegmentor) and model.only_upsamples_head_logits():
            data = model.data_preprocessor(batch)
            inputs, (sample,) = data["inputs"], data["data_samples"]
            logits = model.head_logits(inputs)
            for band in bands_on_frame(logits, inputs.shape[2:], sample, model.align_corners):
                yield class_indices(band, model.decode_head), band
        else:  # Sliding windows, or a segmentor with steps of its own.
            (sample,) = model.test_step(batch)
            logits = sample.seg_logits.data
            yield sample.pred_sem_seg.data[0], logits if len(logits) > 1 else logits.logit()

    @contextmanager
    def workers(self, frames: int) -> Iterator[int]:
        """Yield how many workers should call `segment` side by side.

        Whole frames divide among a CPU's cores better than each layer does, so the workers share
        torch's threads until the context ends.

        Args:
            frames: How many frames there are to segment.
        """
        cores, is_cpu = torch.get_num_threads(), self.model.data_preprocessor.device.type == "cpu"
        most = min(frames, _MOST_WORKERS) if is_cpu and not self._is_compiled else 1
        workers = max(count for count in range(1, max(most, 1) + 1) if cores % count == 0)
        torch.set_num_threads(cores // workers)
        try:
            yield workers
        finally:
            torch.set_num_threads(cores)
