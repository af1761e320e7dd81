"""NYU Depth V2, from `nyu_depth_v2_labeled.mat`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import yaml

from ...errors import UserError, first_line
from ..classes import NYUV2, NYUV2_13
from .archive import reading
from .writer import Images, Plan

URL = "http://horatio.cs.nyu.edu/mit/silberman/nyu_depth_v2/nyu_depth_v2_labeled.mat"
SHA256 = "2d724b0c0ab358aa1ce5df855e5bd14a2279ab7202efe22f32a30d612dcb86aa"
# The official split and class mappings ship with the package, so that one download is enough.
TABLES = yaml.safe_load(Path(__file__).with_name("nyuv2_tables.yml").read_bytes())

_FILE = "nyu_depth_v2_labeled.mat"
_FRAMES = 1449
_STORED_SIZE = (640, 480)  # MATLAB stores arrays by column, so HDF5 shows the width first.
_CAMERA = {"fx": 518.8579, "fy": 519.4696, "cx": 325.5824, "cy": 253.7362}


def download(source: Path) -> None:
    """Download NYUv2's labelled file, unless it is already there.

    The file appears only once its checksum has been verified.

    Args:
        source: The folder to save it in, or the existing file itself.
    """
    if source.is_file() or (source / _FILE).exists():
        return
    from torch.hub import download_url_to_file

    source.mkdir(parents=True, exist_ok=True)
    try:
        download_url_to_file(URL, str(source / _FILE), hash_prefix=SHA256)
    except Exception as error:  # Network errors have many types, and a bad checksum another.
        raise UserError(
            f"Cannot download {URL} ({first_line(error)}). Try again, or save it in {source}."
        ) from error


@contextmanager
def plan(source: Path, *, classes: int = 40, raw_depth: bool = False) -> Iterator[Plan]:
    """Open NYUv2's official file, and yield the plan for converting it.

    Args:
        source: The labelled `.mat` file, or the folder that holds it.
        classes: The number of classes, 40 or 13.
        raw_depth: Whether to use the sensor's depth, with its holes, instead of the inpainted
            depth.
    """
    path = source if source.is_file() else source / _FILE
    if not path.is_file():
        raise UserError(f"{source} holds no {_FILE}. Give its folder, or add --download.")
    names: Sequence[str] = NYUV2
    table = np.array([0, *TABLES["class_40_of_894"]], np.uint8)
    if classes == len(NYUV2_13):
        names, table = NYUV2_13, np.array([0, *TABLES["class_13_of_40"]], np.uint8)[table]

    with reading(path):
        file = h5py.File(path)
    with file:
        with reading(path):
            arrays = file["images"], file["rawDepths" if raw_depth else "depths"], file["labels"]
        for array in arrays:
            if (len(array), *array.shape[-2:]) != (_FRAMES, *_STORED_SIZE):
                raise UserError(
                    f"{path} holds {array.name} of shape {array.shape}, not {_FRAMES} frames of "
                    "640x480. Give the official labelled file."
                )

        def read(frame: str) -> Images:
            with reading(path):
                rgb, metres, raw_ids = (array[int(frame) - 1].T for array in arrays)
            if raw_ids.max() >= len(table):
                raise UserError(f"{path} has labels over 894 in frame {frame}. Download it again.")
            return Images(rgb, np.round(1000 * metres), table[raw_ids])

        test = {number for start, end in TABLES["test_runs"] for number in range(start, end + 1)}
        train = set(range(1, _FRAMES + 1)) - test
        numbers = {"train": sorted(train), "test": sorted(test)}
        splits = {split: [f"{number:04d}" for number in numbers[split]] for split in numbers}
        yield Plan(names, splits, _CAMERA, read, [path])
