"""Keeps what a pipeline makes of each frame before its first random step, for one training run."""

import pickle
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from uuid import uuid4

import numpy as np
from mmengine.dataset import Compose
from mmengine.dist import broadcast_object_list, is_main_process
from mmseg.datasets.transforms import Resize

from ..files.atomic import replacing
from .transforms.encode import EncodeDepth
from .transforms.loading import LoadLabel, LoadRGBD

_PREFIX = ".frame_cache_"


class FrameCache:
    """Stands in for `steps`. Its files are pickles, so only this run may write in `folder`.

    Each frame has `share` bytes, so that the loader's workers need not agree on anything. Of frames
    that are three times as large, every third is kept.
    """

    def __init__(self, steps: Sequence[Any], folder: Path, share: float) -> None:
        self.compute, self.folder, self.share = Compose(list(steps)), folder, share

    def __call__(self, info: dict[str, Any]) -> dict[str, Any]:
        index = info["sample_idx"]
        path = self.folder / str(index)
        if path.exists():
            return _unpacked(pickle.loads(path.read_bytes()))
        frame = self.compute(info)
        packed = _packed(frame)
        size = sum(value.nbytes for value in packed.values() if isinstance(value, np.ndarray))
        if index * self.share // size < (index + 1) * self.share // size:
            # A full disk costs only speed.
            with suppress(OSError), replacing(path, writer=uuid4().hex, durable=False) as partial:
                partial.write_bytes(pickle.dumps(packed, pickle.HIGHEST_PROTOCOL))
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
    """The cache takes at most a quarter of the disk's free space. It never outlives the context, so
    it cannot go stale.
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
    if type(step) is EncodeDepth:  # A user's own encoding may draw random numbers.
        return type(step.encoding).__module__.startswith(f"{__package__}.")
    return type(step) in (LoadRGBD, LoadLabel, Resize)
