"""ScanNet, from `scannet_frames_25k.zip` and, if it is there, `scannet_frames_test.zip`."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from ...errors import UserError
from ..classes import NYUV2, SCANNET, SCANNET_NYU_IDS
from .archive import Archive
from .scannet_tables import VALIDATION_SPACES
from .writer import Images, Plan, intrinsics, require_counts

_COUNTS = {"train scenes": 1201, "val scenes": 312, "test scenes": 100}
_COLOUR = re.compile(r"(scene\d{4}_\d\d)/color/(\d+)\.jpg")
_TEST = "scannet_frames_test"


@contextmanager
def plan(source: Path) -> Iterator[Plan]:
    with ExitStack() as stack:
        labelled = stack.enter_context(Archive(source, "scannet_frames_25k"))
        homes = _frames(labelled)
        held_out = {frame for frame in homes if int(frame[5:9]) in VALIDATION_SPACES}
        splits = {"train": sorted(homes.keys() - held_out), "val": sorted(held_out)}
        if (source / _TEST).is_dir() or (source / f"{_TEST}.zip").is_file():
            hidden = _frames(stack.enter_context(Archive(source, _TEST)))
            homes, splits["test"] = homes | hidden, sorted(hidden)
        counts = {f"{name} scenes": len(set(map(_scene, ids))) for name, ids in splits.items()}
        require_counts(counts, _COUNTS, source)

        def read(frame: str) -> Images:
            return _read(homes[frame], frame, has_label=homes[frame] is labelled)

        cameras = {}
        for scene, home in {_scene(frame): home for frame, home in homes.items()}.items():
            member = f"{scene}/intrinsics_depth.txt"
            cameras[scene] = intrinsics(home.read(member), home.where(member))
        camera = {frame: cameras[_scene(frame)] for frame in homes}
        yield Plan(SCANNET, splits, camera, read, sorted({home.path for home in homes.values()}))


def _frames(archive: Archive) -> dict[str, Archive]:
    matches = map(_COLOUR.fullmatch, archive.members())
    return {f"{match[1]}/{match[2]}": archive for match in matches if match}


def _scene(frame: str) -> str:
    return frame.partition("/")[0]


def _read(archive: Archive, frame: str, *, has_label: bool) -> Images:
    """Colour and labels come to the depth image's size, at which the benchmark scores."""
    scene, number = frame.split("/")
    depth = archive.image(f"{scene}/depth/{number}.png")
    colour = archive.image(f"{scene}/color/{number}.jpg").resize(
        depth.size, Image.Resampling.BILINEAR
    )
    jpeg, label = BytesIO(), None
    colour.save(jpeg, "JPEG", quality=95)
    if has_label:
        member = f"{scene}/label/{number}.png"
        nyu_ids = np.asarray(archive.image(member).resize(depth.size, Image.Resampling.NEAREST))
        if nyu_ids.max() > len(NYUV2):
            raise UserError(
                f"{archive.where(member)} has ids over 40. Give the 25k frames' labels."
            )
        table = np.zeros(len(NYUV2) + 1, np.uint8)
        table[list(SCANNET_NYU_IDS)] = range(1, len(SCANNET) + 1)
        label = table[nyu_ids]
    return Images(np.asarray(colour), np.asarray(depth), label, jpeg.getvalue())
