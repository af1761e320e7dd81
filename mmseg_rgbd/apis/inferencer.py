"""Segmenting one frame with a trained model."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from mmengine.config import Config
from torch import Tensor

from ..datasets.transforms.loading import load_frame
from ..deploy.fast import can_leave_narrow
from ..deploy.model_file import DEFAULT_MODEL
from ..errors import UserError
from ..files.images import ImageSource
from ..layers.best_class import best_class
from ..layers.resize import resize_to
from ..segmentation import Segmentation
from ..structures import WIDENS_LATER
from .config import load_config
from .loading import load_checkpoint, load_model_file

_PIXELS_A_BAND = 12_000  # Their logits stay in a CPU's cache.
_PIXELS_A_BAND_ON_A_GPU = 1_500_000
_MOST_LANES = 4  # Each holds a frame's maps.


class ReadFrame(NamedTuple):
    loaded: dict[str, Any]
    prepared: dict[str, Any]


class RGBDInferencer:
    """Call it with `(rgb, depth)`, as paths or arrays. It needs no data set on the disk.

    `model` is "nyuv2-small", the default, "nyuv2-base" or a model file. `encoder` is a local copy
    of the frozen weights that it names. A colour array is in RGB order. `half` and `compile` are
    those of `optimize_for_inference`.
    """

    def __init__(
        self,
        *,
        model: str | Path | None = None,
        config: str | Path | Config | None = None,
        checkpoint: str | Path | None = None,
        encoder: str | Path | None = None,
        device: str | None = None,
        options: Mapping[str, Any] | None = None,
        half: bool = False,
        compile: bool = False,
    ) -> None:
        if config is None and checkpoint is None:
            model = DEFAULT_MODEL if model is None else model
            trained = load_model_file(model, options, encoder=encoder, device=device)
        elif config is not None and checkpoint and not model:
            trained = load_checkpoint(load_config(config, options), checkpoint, device=device)
        else:
            raise UserError("Give either a model, or a config and its checkpoint.")
        trained.optimise(half=half, compile=compile)
        self._trained, self._is_compiled = trained, compile
        self.pipeline, self.coding = trained.unlabelled, trained.coding
        self.model, self.classes, self.palette = trained.model, trained.classes, trained.palette
        self.depth_format = trained.depth_format

    def __call__(
        self, rgb: ImageSource, depth: ImageSource, *, confidence: bool = False, **reading: Any
    ) -> Segmentation:
        """`reading` holds the options of `read`."""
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
        """The first half of a call, which may run in another thread than `segment`.

        `depth_scale` gives depth's units a metre. Without it, a float array is metres, and anything
        else is read as the model's data set reads its files. `intrinsics` are fx, fy, cx and cy.
        """
        form = self.depth_format
        if depth_scale is not None or (isinstance(depth, np.ndarray) and depth.dtype.kind == "f"):
            form = replace(form, units_per_metre=depth_scale)
        if max_depth is not None:
            form = replace(form, max_depth=max_depth)
        loaded = load_frame(rgb, depth, form, intrinsics)
        return ReadFrame(loaded, self.pipeline(dict(loaded)))

    def segment(self, frame: ReadFrame, *, confidence: bool = False) -> Segmentation:
        is_narrow = can_leave_narrow(self.model)
        sample = frame.prepared["data_samples"].new()
        sample.set_metainfo({WIDENS_LATER: is_narrow})
        (sample,) = self._trained.predict([{**frame.prepared, "data_samples": sample}])
        logits, best, shares = sample.seg_logits.data, [], []
        for band in self._widened(logits, frame) if is_narrow else [logits]:
            best += [best_class(band).byte()] if is_narrow else []
            shares += [band.softmax(0).amax(0)] if confidence else []
        indices = (torch.cat(best) if best else sample.pred_sem_seg.data[0].byte()).cpu().numpy()
        return Segmentation(
            labels=self.coding.to_ids(indices),
            indices=indices,
            classes=self.classes,
            palette=self.palette,
            rgb=cv2.cvtColor(frame.loaded["img"], cv2.COLOR_BGR2RGB),
            depth=frame.loaded["depth"],
            intrinsics=frame.loaded["intrinsics"],
            confidence=torch.cat(shares).cpu().numpy() if confidence else None,
        )

    def _widened(self, logits: Tensor, frame: ReadFrame) -> Iterator[Tensor]:
        """(K, H, w) to bands of (K, rows, W). Whole, a large frame's would take gigabytes."""
        widths = frame.prepared["inputs"].shape[2], frame.loaded["ori_shape"][1]
        pixels = _PIXELS_A_BAND if logits.is_cpu else _PIXELS_A_BAND_ON_A_GPU
        for band in logits[None].split(max(pixels // widths[1], 1), 2):
            for width in widths:  # mmseg's two resizes.
                size = band.shape[2], width
                band = resize_to(band, size, align_corners=self.model.align_corners)
            yield band[0]

    @contextmanager
    def lanes(self, frames: int) -> Iterator[int]:
        """How many threads should call `segment` for so many frames. On a CPU they share torch's
        threads meanwhile, as whole frames divide among cores better than each layer does.
        """
        cores, is_cpu = torch.get_num_threads(), self.model.data_preprocessor.device.type == "cpu"
        most = min(frames, _MOST_LANES) if is_cpu and not self._is_compiled else 1
        lanes = max(count for count in range(1, max(most, 1) + 1) if cores % count == 0)
        torch.set_num_threads(cores // lanes)
        try:
            yield lanes
        finally:
            torch.set_num_threads(cores)
