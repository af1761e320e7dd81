"""Segmenting one frame with a trained model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.config import Config
from mmengine.dataset import Compose

from ..datasets.transforms.loading import LoadLabel, loaded_frame
from ..deploy.model_file import DEFAULT_MODEL
from ..drawing import Palette, overlay
from ..errors import UserError
from ..files.images import ImageSource, read_pair
from ..labels import LabelCoding
from .config import load_config
from .loading import load_checkpoint, load_model_file


@dataclass(frozen=True, eq=False)
class Segmentation:
    """One frame's result, at the frame's own size."""

    labels: np.ndarray
    """(H, W) uint8 ids, as in the data set's label files."""
    indices: np.ndarray
    """(H, W) uint8 positions in `classes`."""
    classes: Sequence[str]
    palette: Palette
    rgb: np.ndarray

    def overlay(self) -> np.ndarray:
        """The frame tinted by class, with a legend to its right, as uint8 RGB."""
        return overlay(self.rgb, self.indices, self.classes, self.palette)


class RGBDInferencer:
    """Call it with `(rgb, depth)`, as paths or arrays. It needs no data set on the disk.

    `model` is "nyuv2-small", the default, "nyuv2-base" or a model file. `encoder` is a local copy
    of the frozen weights that it names.
    A colour array is uint8 RGB. `depth_scale` gives depth's units a metre. Without it, a float
    array is metres, and anything else is read as the config's data set reads its files.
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
        steps = trained.prepare.transforms
        self.pipeline = Compose([step for step in steps if not isinstance(step, LoadLabel)])
        self.model, self.classes, self.palette = trained.model, trained.classes, trained.palette
        self.depth_scale = getattr(trained.dataset, "depth_scale", None)
        self.coding = LabelCoding.of(trained.dataset.metainfo)

    def __call__(
        self, rgb: ImageSource, depth: ImageSource, *, depth_scale: float | None = None
    ) -> Segmentation:
        if depth_scale is None and not (isinstance(depth, np.ndarray) and depth.dtype.kind == "f"):
            depth_scale = self.depth_scale
        colour, metres = read_pair(rgb, depth, depth_scale)
        (sample,) = self._trained.predict([self.pipeline(loaded_frame(colour, metres))])
        indices = sample.pred_sem_seg.data[0].to("cpu", torch.uint8).numpy()
        labels = self.coding.to_ids(indices)
        return Segmentation(labels, indices, self.classes, self.palette, colour)
