"""Keeps what a pipeline makes of each frame before its first random step, for one training run."""

import pickle
import shutil
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
from mmengine.dataset import Compose
from mmengine.dist import broadcast_object_list, is_main_process
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.datasets.transforms import Resize
from mmseg.registry import HOOKS

from ...checkpoints.conditions import unwrapped
from ...datasets.transforms.loading import LoadLabel, LoadRGBD
from ...files.cache_entries import read_entry, write_entry
from ...interfaces import Deterministic

_PREFIX = ".frame_cache_"


class FrameCache:
    """Stands in for the first steps of a pipeline, and keeps their results on the disk.

    Args:
        steps: Transforms that draw no random numbers.
        folder: Where the results go. They are pickles, so only this run may write there.
        share: The bytes that each frame may take, so that the loader's workers need not agree on
            anything. Of frames that are three times as large, every third is kept.
    """

    def __init__(self, steps: Sequence[Any], folder: Path, share: float) -> None:
        self.compute, self.folder, self.share = Compose(list(steps)), folder, share

    def __call__(self, info: dict[str, Any]) -> dict[str, Any]:
        index = info["sample_idx"]
        path = self.folder / str(index)
        if (entry := read_entry(path)) is not None:
            return _unpacked(pickle.loads(entry))
        frame = self.compute(info)
        packed = _packed(frame)
        size = sum(value.nbytes for value in packed.values() if isinstance(value, np.ndarray))
        if index * self.share // size < (index + 1) * self.share // size:
            write_entry(path, pickle.dumps(packed, pickle.HIGHEST_PROTOCOL))
        return frame


def _packed(frame: dict[str, Any]) -> dict[str, Any]:
    """Most encodings are 8-bit pictures, which take a quarter of the room as such."""
    packed = {**frame, "depth": (frame["depth"].clip(0, 1) * 255).round().astype(np.uint8)}
    return packed if np.array_equal(_unpacked(packed)["depth"], frame["depth"]) else frame


def _unpacked(frame: dict[str, Any]) -> dict[str, Any]:
    is_packed = frame["depth"].dtype == np.uint8
    return {**frame, "depth": frame["depth"] / np.float32(255)} if is_packed else frame


@contextmanager
def cached_frames(dataset: Any, work_dir: str | Path, max_gb: float) -> Iterator[None]:
    """Cache a data set's frames inside the context. The cache ends with it, so it cannot go stale.

    Args:
        dataset: The data set, whose pipeline is replaced meanwhile.
        work_dir: The folder in which the cache is made.
        max_gb: Its limit in gigabytes. It also takes at most a quarter of the disk's free space.
    """
    pipeline = getattr(dataset, "pipeline", Compose([]))
    fixed = list(takewhile(_never_varies, pipeline.transforms))
    if not (fixed and max_gb):
        yield
        return
    folder = [""]
    if is_main_process():
        for left_by_a_kill in Path(work_dir).glob(f"{_PREFIX}*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        folder = [mkdtemp(prefix=_PREFIX, dir=Path(work_dir).absolute())]
    broadcast_object_list(folder)
    share = min(max_gb * 1e9, shutil.disk_usage(work_dir).free / 4) / len(dataset)
    cache = FrameCache(fixed, Path(folder[0]), share)
    dataset.pipeline = Compose([cache, *pipeline.transforms[len(fixed) :]])
    try:
        yield
    finally:
        dataset.pipeline = pipeline
        shutil.rmtree(cache.folder, ignore_errors=True)


def _never_varies(step: Any) -> bool:
    says_so = isinstance(step, Deterministic) and step.is_deterministic
    return says_so or type(step) in (LoadRGBD, LoadLabel, Resize)


@HOOKS.register_module()
class FrameCacheHook(Hook):
    """Keeps decoded and encoded training frames on the disk, within `frame_cache_gb`."""

    def before_train(self, runner: Runner) -> None:
        frames = unwrapped(runner.train_dataloader.dataset)
        max_gb = runner.cfg.get("frame_cache_gb")
        (stack := ExitStack()).enter_context(cached_frames(frames, runner.work_dir, max_gb))
        self._remove = weakref.finalize(self, stack.close)  # It also runs if training fails.

    def after_train(self, runner: Runner) -> None:
        self._remove()
