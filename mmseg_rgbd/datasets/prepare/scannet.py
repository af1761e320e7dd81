"""ScanNet, from `scannet_frames_25k.zip` and, if it is there, `scannet_frames_test.zip`."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from ...errors import UserError
from ..classes import NYUV2, SCANNET, SCANNET_NYU_IDS
from .archive import Archive
from .writer import Images, Plan, intrinsics, require_counts

_COUNTS = {"train scenes": 1201, "val scenes": 312, "test scenes": 100}
_COLOUR = re.compile(r"(scene\d{4}_\d\d)/color/(\d+)\.jpg")
_TEST = "scannet_frames_test"


@contextmanager
def plan(source: Path) -> Iterator[Plan]:
    """Open ScanNet's official files, and yield the plan for converting them.

    Args:
        source: The folder that holds `scannet_frames_25k` and optionally `scannet_frames_test`,
            either zipped or unpacked.
    """
    tables = yaml.safe_load(Path(__file__).with_name("scannet_tables.yml").read_bytes())
    with ExitStack() as stack:
        labelled = stack.enter_context(Archive(source, "scannet_frames_25k"))
        archive_of = _frames(labelled)
        # A frame's ID starts with sceneSPACE, in which SPACE has four digits.
        held_out = {frame for frame in archive_of if int(frame[5:9]) in tables["validation_spaces"]}
        splits = {"train": sorted(archive_of.keys() - held_out), "val": sorted(held_out)}
        if (source / _TEST).is_dir() or (source / f"{_TEST}.zip").is_file():
            unlabelled = _frames(stack.enter_context(Archive(source, _TEST)))
            archive_of, splits["test"] = archive_of | unlabelled, sorted(unlabelled)
        counts = {f"{name} scenes": len(set(map(_scene, ids))) for name, ids in splits.items()}
        require_counts(counts, _COUNTS, source)

        def read(frame: str) -> Images:
            return _read_frame(archive_of[frame], frame, has_label=archive_of[frame] is labelled)

        cameras = {}
        for scene, archive in {
            _scene(frame): archive for frame, archive in archive_of.items()
        }.items():
            member = f"{scene}/intrinsics_depth.txt"
            cameras[scene] = intrinsics(archive.read(member), archive.where(member))
        camera = {frame: cameras[_scene(frame)] for frame in archive_of}
        sources = sorted({archive.path for archive in archive_of.values()})
        yield Plan(SCANNET, splits, camera, read, sources)


def _frames(archive: Archive) -> dict[str, Archive]:
    """Return a mapping from the ID of each frame in an archive to that archive."""
    matches = map(_COLOUR.fullmatch, archive.members())
    return {f"{match[1]}/{match[2]}": archive for match in matches if match}


def _scene(frame: str) -> str:
    return frame.partition("/")[0]


def _read_frame(archive: Archive, frame: str, *, has_label: bool) -> Images:
    """Read a frame, resizing colour and labels to the depth image's size, as the benchmark does."""
    scene, number = frame.split("/")
    depth = archive.image(f"{scene}/depth/{number}.png")
    colour = archive.image(f"{scene}/color/{number}.jpg")
    colour = colour.resize(depth.size, Image.Resampling.BILINEAR)
    jpeg, label = BytesIO(), None
    colour.save(jpeg, "JPEG", quality=95)
    if has_label:
        member = f"{scene}/label/{number}.png"
        nyu_ids = np.asarray(archive.image(member).resize(depth.size, Image.Resampling.NEAREST))
        if nyu_ids.max() > len(NYUV2):
            raise UserError(f"{archive.where(member)} has ids over 40. Give the 25k set's labels.")
        table = np.zeros(len(NYUV2) + 1, np.uint8)
        table[list(SCANNET_NYU_IDS)] = range(1, len(SCANNET) + 1)
        label = table[nyu_ids]
    return Images(np.asarray(colour), np.asarray(depth), label, jpeg.getvalue())
