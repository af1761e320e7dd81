"""Writes a data set so that it can be stopped at any moment, and looks whole only when it is."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from ...errors import UserError, first_few
from ...files.atomic import write_bytes, write_json
from ...files.camera import CAMERA_FILE
from ...files.frames import write_list
from ...files.images import require_same_size, write_image
from ..provenance import read_provenance, write_provenance

# More only wait for the disk, or for HDF5's lock.
_MAX_WORKERS = 8


class Images(NamedTuple):
    rgb: np.ndarray
    millimetres: np.ndarray
    label: np.ndarray | None
    jpeg: bytes | None = None  # The colour image's own file, to keep as it is.


@dataclass(frozen=True)
class Plan:
    """What a converter found. `read` gives a frame by its ID, and is called from threads."""

    classes: Sequence[str]
    splits: Mapping[str, Sequence[str]]
    camera: Mapping[str, Any]
    read: Callable[[str], Images]
    sources: Sequence[Path]


def require_counts(found: Mapping[str, int], official: Mapping[str, int], source: object) -> None:
    for name, count in found.items():
        if count != official[name]:
            raise UserError(
                f"{source} has {count} {name}, but the official data has {official[name]}. "
                "Download it again, whole."
            )


def require_target(target: Path, request: Mapping[str, Any]) -> None:
    """Accept an empty folder, or one that the same request has written to."""
    earlier = read_provenance(target)
    if earlier is None and any(not path.name.startswith(".") for path in target.glob("*")):
        raise UserError(f"{target} holds other files. Give an empty or a new folder as the target.")
    if earlier is not None and earlier["request"] != request:
        raise UserError(
            f"{target} was prepared with {earlier['request']}, not {request}. Give another target."
        )


def write_dataset(plan: Plan, target: Path, request: Mapping[str, Any]) -> None:
    ids = list(dict.fromkeys(frame for split in plan.splits.values() for frame in split))
    if outside := [frame for frame in ids if Path(frame).anchor or ".." in Path(frame).parts]:
        raise UserError(f"The source names a frame {first_few(outside)}. Download it again.")
    record = {
        "request": request,
        "classes": list(plan.classes),
        "splits": {name: len(split) for name, split in plan.splits.items()},
        "sources": {p.name: p.stat().st_size if p.is_file() else None for p in plan.sources},
    }
    write_provenance(target, record, finished=False)

    def convert(frame: str) -> None:
        _write_frame(target, frame, plan.read(frame), len(plan.classes))

    todo = [frame for frame in ids if not (target / "depth" / f"{frame}.png").exists()]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_WORKERS)) as pool:
        done = pool.map(convert, todo)  # An error, or Ctrl-C, cancels the frames that wait.
        for _ in tqdm(done, total=len(ids), initial=len(ids) - len(todo), unit="frame", delay=1):
            pass
    write_json(target / CAMERA_FILE, plan.camera)
    for name, split in plan.splits.items():
        write_list(target / f"{name}.txt", split)
    write_provenance(target, record, finished=True)


def intrinsics(text: bytes, source: str) -> dict[str, float]:
    """Read a 3x3 or 4x4 camera matrix, written row by row."""
    try:
        numbers = [float(number) for number in text.split()]
        side = {9: 3, 16: 4}[len(numbers)]
    except (KeyError, ValueError) as error:
        raise UserError(f"{source} is not a camera matrix. Download it again.") from error
    return {"fx": numbers[0], "fy": numbers[side + 1], "cx": numbers[2], "cy": numbers[side + 2]}


def _write_frame(target: Path, frame: str, images: Images, num_classes: int) -> None:
    rgb, millimetres, label, jpeg = images
    require_same_size(f"Frame {frame}'s depth", millimetres.shape, "its colour", rgb.shape)
    if label is not None:
        require_same_size(f"Frame {frame}'s label", label.shape, "its colour", rgb.shape)
        if label.min() < 0 or label.max() > num_classes:
            raise UserError(
                f"Frame {frame} has labels outside 0 to {num_classes}. Check the source."
            )
        write_image(target / "label" / f"{frame}.png", label.astype(np.uint8))
    if jpeg is None:
        write_image(target / "rgb" / f"{frame}.png", rgb)
    else:
        write_bytes(target / "rgb" / f"{frame}.jpg", jpeg)
    # Last, because a rerun takes it to mean that the frame is done.
    write_image(target / "depth" / f"{frame}.png", millimetres.astype(np.uint16))
