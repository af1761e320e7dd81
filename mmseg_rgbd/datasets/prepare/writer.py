"""Writing a data set so that an interrupted run can resume, and is never mistaken for complete."""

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

# More workers would only wait for the disk or for HDF5's lock.
_MAX_WORKERS = 8


class Images(NamedTuple):
    """Holds the images of one frame, as a converter hands them to the writer.

    Args:
        rgb: The (H, W, 3) uint8 colour image.
        millimetres: The (H, W) depth.
        label: The (H, W) class ids, with 0 for void, or None if the frame has no label.
        jpeg: The colour image as a JPEG file. If given, it is written unchanged in place of a PNG.
    """

    rgb: np.ndarray
    millimetres: np.ndarray
    label: np.ndarray | None
    jpeg: bytes | None = None


@dataclass(frozen=True)
class Plan:
    """Describes the data set that a converter found, for `write_dataset` to write.

    Args:
        classes: The class names, in the order of their ids.
        splits: The frame IDs in each split.
        camera: The contents of `camera.json`: intrinsics for all frames, or for each frame ID.
        read: A function that returns a frame's images by its ID. Several threads call it at once.
        sources: The official files or folders, which the provenance record lists.
    """

    classes: Sequence[str]
    splits: Mapping[str, Sequence[str]]
    camera: Mapping[str, Any]
    read: Callable[[str], Images]
    sources: Sequence[Path]


def require_counts(found: Mapping[str, int], official: Mapping[str, int], source: object) -> None:
    """Refuse a download whose numbers of frames, scenes or labels are not the official ones.

    Args:
        found: The counts in the download, by name.
        official: The expected counts, under the same names.
        source: The download, for the error message.
    """
    for name, count in found.items():
        if count != official[name]:
            raise UserError(
                f"{source} has {count} {name}, but the official data has {official[name]}. "
                "Download it again, whole."
            )


def require_target(target: Path, request: Mapping[str, Any]) -> None:
    """Refuse a target folder unless it is new, empty, or was written by the same request.

    Args:
        target: The folder for the prepared data set.
        request: The data set's name and the converter's options.
    """
    earlier = read_provenance(target)
    if earlier is None and any(not path.name.startswith(".") for path in target.glob("*")):
        raise UserError(f"{target} holds other files. Give an empty or a new folder as the target.")
    if earlier is not None and earlier["request"] != request:
        raise UserError(
            f"{target} was prepared with {earlier['request']}, not {request}. Give another target."
        )


def write_dataset(plan: Plan, target: Path, request: Mapping[str, Any]) -> None:
    """Convert a data set's frames in parallel, skipping those that an earlier run finished.

    Args:
        plan: The converter's description of the data set.
        target: The folder to write to.
        request: The data set's name and the converter's options, for the provenance record.
    """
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
        done = pool.map(convert, todo)  # An error or Ctrl-C cancels the pending frames.
        for _ in tqdm(done, total=len(ids), initial=len(ids) - len(todo), unit="frame", delay=1):
            pass
    write_json(target / CAMERA_FILE, plan.camera)
    for name, split in plan.splits.items():
        write_list(target / f"{name}.txt", split)
    write_provenance(target, record, finished=True)


def intrinsics(text: bytes, source: str) -> dict[str, float]:
    """Return the fx, fy, cx and cy of a camera matrix.

    Args:
        text: A 3x3 or 4x4 matrix, written row by row.
        source: The file that it came from, for the error message.
    """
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
            raise UserError(f"Frame {frame} has ids outside 0 to {num_classes}. Check the source.")
        write_image(target / "label" / f"{frame}.png", label.astype(np.uint8))
    if jpeg is None:
        write_image(target / "rgb" / f"{frame}.png", rgb)
    else:
        write_bytes(target / "rgb" / f"{frame}.jpg", jpeg)
    # Depth is written last, because a rerun skips every frame that has a depth file.
    write_image(target / "depth" / f"{frame}.png", millimetres.astype(np.uint16))
