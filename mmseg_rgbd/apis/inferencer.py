"""Segmenting one frame with a trained checkpoint."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from mmengine.config import Config
from mmengine.dataset import Compose, pseudo_collate
from mmengine.device import get_device
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import DefaultScope
from mmseg.registry import DATASETS, MODELS

from ..datasets.transforms.loading import LoadLabel, LoadRGBD, loaded_frame
from ..drawing import Palette, overlay
from ..engine.compatibility import load_weights
from ..errors import UserError
from ..files.checkpoints import read_checkpoint
from ..files.images import ImageSource, read_pair
from ..labels import LabelCoding
from .config import load_config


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

    A colour array is uint8 RGB. `depth_scale` gives depth's units a metre. Without it, a float
    array is metres, and anything else is read as the config's data set reads its files.
    """

    def __init__(
        self, *, config: str | Path | Config, checkpoint: str | Path, device: str | None = None
    ) -> None:
        cfg = load_config(config)
        saved = read_checkpoint(checkpoint)
        with DefaultScope.overwrite_default_scope("mmseg"):
            dataset = DATASETS.build({**cfg.test_dataloader.dataset, "lazy_init": True})
            model = MODELS.build({"data_preprocessor": cfg.get("data_preprocessor"), **cfg.model})
        first, *steps = dataset.pipeline.transforms
        if not isinstance(first, LoadRGBD):
            raise UserError(f"{cfg.filename} reads no depth. Use mmseg's own inferencer for it.")
        self.pipeline = Compose([step for step in steps if not isinstance(step, LoadLabel)])
        self.classes = list(dataset.metainfo["classes"])
        self.palette = dataset.metainfo["palette"]
        self.depth_scale = getattr(dataset, "depth_scale", None)
        self.coding = LabelCoding.of(dataset.metainfo)
        load_weights(model, saved, checkpoint, cfg, self.classes)
        self.model = revert_sync_batchnorm(model).to(_usable(device or get_device())).eval()

    @torch.inference_mode()
    def __call__(
        self, rgb: ImageSource, depth: ImageSource, *, depth_scale: float | None = None
    ) -> Segmentation:
        if depth_scale is None and not (isinstance(depth, np.ndarray) and depth.dtype.kind == "f"):
            depth_scale = self.depth_scale
        colour, metres = read_pair(rgb, depth, depth_scale)
        batch = pseudo_collate([self.pipeline(loaded_frame(colour, metres))])
        (sample,) = self.model.test_step(batch)
        indices = sample.pred_sem_seg.data[0].to("cpu", torch.uint8).numpy()
        labels = self.coding.to_ids(indices)
        return Segmentation(labels, indices, self.classes, self.palette, colour)


def _usable(device: str) -> torch.device:
    try:
        return torch.zeros(1, device=device).device
    except (RuntimeError, AssertionError) as error:  # A CPU build of torch asserts.
        raise UserError(f"The device '{device}' is not available here. Use 'cpu'.") from error
