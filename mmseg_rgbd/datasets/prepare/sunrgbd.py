"""SUN RGB-D, from `SUNRGBD.zip` and `SUNRGBDtoolbox.zip`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

import h5py
import numpy as np
from scipy.io import loadmat

from ...errors import UserError
from ...files.images import decode_image
from ..classes import SUNRGBD
from .archive import Archive, reading
from .writer import Images, Plan, intrinsics, require_counts

_COUNTS = {"train frames": 5285, "test frames": 5050}
_RECORDS = "Metadata/SUNRGBDMeta.mat"
_LABELS = "Metadata/SUNRGBD2Dseg.mat"
_SPLITS = "traintestSUNRGBD/allsplit.mat"
_MAX_MILLIMETRES = 8000


def unpack_depth(stored: np.ndarray) -> np.ndarray:
    """Return SUN RGB-D's depth as uint16 millimetres, decoded as its official toolbox does.

    The 16 bits are rotated right by 3, and the result is clipped at 8 metres.

    Args:
        stored: The values in a depth PNG.
    """
    stored = stored.astype(np.uint16)
    return np.minimum((stored >> 3) | (stored << 13), _MAX_MILLIMETRES)


@contextmanager
def plan(source: Path, *, raw_depth: bool = False) -> Iterator[Plan]:
    """Open SUN RGB-D's official files, and yield the plan for converting them.

    Args:
        source: The folder that holds `SUNRGBD` and `SUNRGBDtoolbox`, either zipped or unpacked.
        raw_depth: Whether to use the sensor's depth, with its holes, instead of the inpainted
            depth.
    """
    with ExitStack() as stack:
        data = stack.enter_context(Archive(source, "SUNRGBD"))
        toolbox = stack.enter_context(Archive(source, "SUNRGBDtoolbox"))
        with reading(toolbox.where(_RECORDS)):
            records = _load_mat(toolbox, _RECORDS)["SUNRGBDMeta"]
            # A frame's ID is its folder, two levels above its colour image.
            rows = {_frame_id(r["rgbpath"], up=2): row for row, r in enumerate(records)}
        splits = _read_splits(toolbox)
        if unknown := {*splits["train"], *splits["test"]} ^ rows.keys():
            raise UserError(
                f"{toolbox.path}'s records and splits differ on {min(unknown)}. Download it again."
            )
        with reading(toolbox.where(_LABELS)):
            labels = stack.enter_context(h5py.File(stack.enter_context(toolbox.on_disk(_LABELS))))
            references = labels["SUNRGBD2Dseg/seglabel"][:, 0]
        require_counts({"labels": len(references)}, {"labels": len(rows)}, toolbox.where(_LABELS))

        def read(frame: str) -> Images:
            record = records[rows[frame]]
            colour = f"{frame}/image/{record['rgbname']}"
            depth = f"{frame}/{'depth' if raw_depth else 'depth_bfx'}/{record['depthname']}"
            with reading(toolbox.where(_LABELS)):
                label = labels[references[rows[frame]]][()].T
            millimetres = unpack_depth(np.asarray(data.image(depth)))
            jpeg = data.read(colour)
            rgb = np.asarray(decode_image(data.where(colour), BytesIO(jpeg)))
            return Images(rgb, millimetres, label, jpeg)

        files = {frame: f"{frame}/intrinsics.txt" for frame in rows}
        camera = {frame: intrinsics(data.read(f), data.where(f)) for frame, f in files.items()}
        yield Plan(SUNRGBD, splits, camera, read, [data.path, toolbox.path])


def _read_splits(toolbox: Archive) -> dict[str, list[str]]:
    with reading(toolbox.where(_SPLITS)):
        content = _load_mat(toolbox, _SPLITS)
        halves = content["trainvalsplit"]
        paths = {"train": content["alltrain"], "test": content["alltest"]}
        paths |= {"fit": halves["train"], "val": halves["val"]}
    splits = {name: sorted(map(_frame_id, folders)) for name, folders in paths.items()}
    counts = {f"{name} frames": len(set(splits[name])) for name in ("train", "test")}
    require_counts(counts, _COUNTS, toolbox.where(_SPLITS))
    return splits


def _load_mat(toolbox: Archive, member: str) -> dict[str, Any]:
    return loadmat(BytesIO(toolbox.read(member)), simplify_cells=True)


def _frame_id(path: str, up: int = 0) -> str:
    """Return the part of a path that follows `SUNRGBD`, without its last `up` components.

    The official paths have several different prefixes, and some have doubled or trailing slashes.
    """
    parts = PurePosixPath(path).parts
    return "/".join(parts[parts.index("SUNRGBD") + 1 : len(parts) - up])
