"""Segmenting one frame with a trained model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from mmengine.config import Config

from ..datasets.transforms.loading import load_frame
from ..deploy.model_file import DEFAULT_MODEL
from ..errors import UserError
from ..files.images import ImageSource
from ..segmentation import Segmentation
from .config import load_config
from .loading import load_checkpoint, load_model_file


class ReadFrame(NamedTuple):
    loaded: dict[str, Any]
    prepared: dict[str, Any]


class RGBDInferencer:
    """Call it with `(rgb, depth)`, as paths or arrays. It needs no data set on the disk.

    `model` is "nyuv2-small", the default, "nyuv2-base" or a model file. `encoder` is a local copy
    of the frozen weights that it names. A colour array is in RGB order.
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
    ) -> None:
        if config is None and checkpoint is None:
            model = DEFAULT_MODEL if model is None else model
            trained = load_model_file(model, options, encoder=encoder, device=device)
        elif config is not None and checkpoint and not model:
            trained = load_checkpoint(load_config(config, options), checkpoint, device=device)
        else:
            raise UserError("Give either a model, or a config and its checkpoint.")
        self._trained = trained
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
        (sample,) = self._trained.predict([frame.prepared])
        indices = sample.pred_sem_seg.data[0].to("cpu", torch.uint8).numpy()
        return Segmentation(
            labels=self.coding.to_ids(indices),
            indices=indices,
            classes=self.classes,
            palette=self.palette,
            rgb=cv2.cvtColor(frame.loaded["img"], cv2.COLOR_BGR2RGB),
            depth=frame.loaded["depth"],
            intrinsics=frame.loaded["intrinsics"],
            confidence=_confidence(sample.seg_logits.data) if confidence else None,
        )


def _confidence(logits: torch.Tensor) -> np.ndarray:
    # In bands, as a large frame's logits take gigabytes.
    return torch.cat([band.softmax(0).amax(0) for band in logits.split(64, 1)]).cpu().numpy()
