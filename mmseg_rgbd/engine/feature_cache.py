"""Keeps a frozen backbone's outputs on the disk, so that training computes each only once."""

import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import Tensor

from ..files.atomic import replacing
from ..files.digest import digest_of

_FORMAT = 1
_BYTES_LEFT_FREE = 2e9  # For the run's checkpoints.


class FeatureCache:
    """Stands in for `backbone.frozen_part`.

    An entry is named by the hash of the weights, the precision and the very tensor that they read,
    so no change of frame, preprocessing or model can meet a stale one.
    """

    def __init__(self, backbone: Any, folder: Path, max_bytes: float) -> None:
        settings = _FORMAT, backbone.name, backbone.options, backbone.kept
        self.compute = backbone.frozen_part
        self.folder = folder / digest_of(backbone.frozen_weights().values(), settings)[:32]
        self.folder.mkdir(parents=True, exist_ok=True)
        self.room = max_bytes - sum(path.stat().st_size for path in self.folder.glob("*.npy"))
        self.hits = self.misses = 0

    def __call__(self, images: Tensor) -> Tensor:
        return torch.stack([self._features(image).to(image) for image in images])

    def _features(self, image: Tensor) -> Tensor:
        device = image.device.type
        precision = torch.is_autocast_enabled(device) and torch.get_autocast_dtype(device)
        path = self.folder / f"{digest_of([image], (tuple(image.shape), precision))[:32]}.npy"
        try:
            features = torch.from_numpy(np.load(path))
            self.hits += 1
            return features
        except (FileNotFoundError, EOFError, ValueError):  # Absent, or cut off in a copy.
            self.misses += 1
        # Alone, and rounded as it is stored, so that a hit and a miss give equal bits.
        features = self.compute(image[None])[0].half().cpu()
        if features.nbytes <= min(
            self.room, shutil.disk_usage(self.folder).free - _BYTES_LEFT_FREE
        ):
            self.room -= features.nbytes
            # Runs that share the folder may compute one entry at the same time.
            with replacing(path, writer=str(os.getpid())) as partial, partial.open("wb") as file:
                np.save(file, features.numpy())
        return features


@HOOKS.register_module()
class FeatureCacheHook(Hook):
    """Caches every frozen backbone during training and its validation, up to `max_gb` each."""

    priority = "LOWEST"

    def __init__(self, *, folder: str = "work_dirs/feature_cache", max_gb: float = 20) -> None:
        self.folder = Path(folder).expanduser()
        self.max_bytes = max_gb * 1e9
        self.backbones: list[Any] = []

    def before_train(self, runner: Runner) -> None:
        self.backbones = [m for m in runner.model.modules() if hasattr(m, "frozen_part")]
        for backbone in self.backbones:
            backbone.cache = FeatureCache(backbone, self.folder, self.max_bytes)

    def after_train_epoch(self, runner: Runner) -> None:
        for cache in (backbone.cache for backbone in self.backbones):
            runner.logger.info(f"{cache.folder}: read {cache.hits}, computed {cache.misses}")
            cache.hits = cache.misses = 0

    def after_train(self, runner: Runner) -> None:
        for backbone in self.backbones:
            backbone.cache = None
