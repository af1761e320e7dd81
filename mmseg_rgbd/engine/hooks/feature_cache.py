"""Keeps a frozen backbone's outputs on the disk, so that training computes each only once."""

import os
import shutil
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import Tensor

from ...files.cache_entries import read_entry, write_entry
from ...files.digest import digest_of
from ...interfaces import FrozenBackbone

_FORMAT = 1
_BYTES_LEFT_FREE = 2e9  # For the run's checkpoints.


class FeatureCache:
    """Stands in for a backbone's `frozen_part`, and keeps its results on the disk.

    An entry is named by the hash of the weights, the precision and the very tensor that they read,
    so no change of frame, preprocessing or model can meet a stale one.

    Args:
        backbone: The backbone.
        folder: The cache's folder, which runs and processes may share.
        max_bytes: The most that this backbone's entries may take, whoever wrote them.
    """

    def __init__(self, backbone: FrozenBackbone, folder: Path, max_bytes: float) -> None:
        settings = _FORMAT, *backbone.frozen_settings()
        self.compute, self.max_bytes = backbone.frozen_part, max_bytes
        self.folder = folder / digest_of(backbone.frozen_weights().values(), settings)[:32]
        self.hits = self.misses = 0

    def __call__(self, images: Tensor) -> Tensor:
        return torch.stack([self._features(image).to(image) for image in images])

    def _features(self, image: Tensor) -> Tensor:
        device = image.device.type
        precision = torch.is_autocast_enabled(device) and torch.get_autocast_dtype(device)
        path = self.folder / f"{digest_of([image], (tuple(image.shape), precision))[:32]}.npy"
        if (entry := read_entry(path)) is not None:
            self.hits += 1
            return torch.from_numpy(np.load(BytesIO(entry)))
        self.misses += 1
        # One at a time, and rounded as it is stored, so that a hit and a miss give equal bits.
        features = self.compute(image[None])[0].half().cpu()
        np.save(content := BytesIO(), features.numpy())
        with suppress(OSError):  # The user may delete the cache at any moment.
            self.folder.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if self._room() >= content.tell() + 8:
                write_entry(path, content.getvalue())
                if self._room() < 0:  # Another process wrote at the same time.
                    path.unlink()
        return features

    def _room(self) -> float:
        used = sum(file.stat().st_size for file in os.scandir(self.folder) if file.name[0] != ".")
        return min(self.max_bytes - used, shutil.disk_usage(self.folder).free - _BYTES_LEFT_FREE)


@HOOKS.register_module()
class FeatureCacheHook(Hook):
    """Caches every frozen backbone during training and its validation, on the disk.

    Args:
        folder: The cache's folder. Runs may share it, and it is safe to delete at any time.
        max_gb: The most that each backbone's features may take, in gigabytes.
    """

    priority = "LOWEST"

    def __init__(self, *, folder: str = "work_dirs/feature_cache", max_gb: float = 20) -> None:
        self.folder = Path(folder).expanduser()
        self.max_bytes = max_gb * 1e9
        self.backbones: list[Any] = []

    def before_train(self, runner: Runner) -> None:
        self.backbones = [m for m in runner.model.modules() if isinstance(m, FrozenBackbone)]
        for backbone in self.backbones:
            backbone.cache = FeatureCache(backbone, self.folder, self.max_bytes)

    def after_train_epoch(self, runner: Runner) -> None:
        for cache in (backbone.cache for backbone in self.backbones):
            runner.logger.info(f"{cache.folder}: read {cache.hits}, computed {cache.misses}")
            cache.hits = cache.misses = 0

    def after_train(self, runner: Runner) -> None:
        for backbone in self.backbones:
            backbone.cache = None
