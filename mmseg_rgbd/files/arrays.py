"""Reading the raw values of a depth file in any supported format."""

import zipfile
import zlib
from math import prod
from os import PathLike
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from numpy.lib import format as npy

from ..errors import UserError, first_few, first_line
from .images import MAX_PIXELS, opened_image, require_plain_tiff, require_small

_MAX_CHANNELS = 4  # The limit for an array of MAX_PIXELS. A smaller array may have more channels.
_BAD_FILE = OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, cv2.error


def read_array(source: str | PathLike[str]) -> np.ndarray:
    """Return a file's values as stored, as (H, W) or (H, W, C) with colour channels in RGB order.

    The size is checked before anything is decoded.

    Args:
        source: An image, or a `.npy`, `.npz`, `.pfm` or `.exr` file.
    """
    path = Path(source)
    if not path.is_file():
        raise UserError(f"{path}: no such file. Check the path.")
    readers = {".npy": _read_npy, ".npz": _read_npz, ".exr": _read_exr}
    try:
        return readers.get(path.suffix.lower(), _read_image)(path)
    except UserError:
        raise
    except _BAD_FILE as error:
        raise UserError(
            f"Cannot read {path} ({first_line(error)}). Replace it with a whole file."
        ) from error


def _read_image(path: Path) -> np.ndarray:
    # OpenCV does the decoding, because Pillow cuts three 16-bit channels to 8 bits, rescales a PGM
    # to its stated maximum, and cannot read a float image of three channels.
    with path.open("rb") as file:
        start = file.read(64)
    if start.startswith((b"Pf", b"PF")):
        require_small(path, prod(map(int, start.split()[1:3])))
    elif start.startswith((b"II", b"MM")):
        require_plain_tiff(path)
    else:
        with opened_image(path):  # Opening it checks the header.
            pass
    values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        raise ValueError("it is cut off, or no image")
    channels = np.atleast_3d(values).shape[2]
    return values[..., [2, 1, 0, *range(3, channels)]] if channels >= 3 else values


def _read_npy(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        return _read_npy_stream(file, path)


def _read_npz(path: Path) -> np.ndarray:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        chosen = names if len(names) == 1 else [n for n in names if n.lower() == "depth.npy"]
        if len(chosen) != 1:
            held = first_few([name.removesuffix(".npy") for name in names])
            raise UserError(f"{path} holds {held}. Save one array, or name the right one 'depth'.")
        with archive.open(chosen[0]) as file:
            return _read_npy_stream(file, path)


def _read_npy_stream(file: IO[bytes], path: Path) -> np.ndarray:
    """Return the array in an open `.npy` file, after checking the type and size in its header."""
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.kind not in "iuf":
        raise UserError(f"{path} holds {dtype}, not numbers. Save one array of integers or floats.")
    require_small(path, prod(shape[:2]))
    if prod(shape) > _MAX_CHANNELS * MAX_PIXELS:
        raise UserError(f"{path} has the shape {shape}, which is too large. Save one frame a file.")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _read_exr(path: Path) -> np.ndarray:
    try:
        import OpenEXR
    except ImportError as error:
        raise UserError(f'To read {path}, run: pip install "mmseg_rgbd[exr]"') from error
    with OpenEXR.File(str(path), header_only=True) as file:
        windows = [part.header["dataWindow"] for part in file.parts]
        require_small(path, sum(prod(map(int, last - first + 1)) for first, last in windows))
    with OpenEXR.File(str(path), separate_channels=True) as file:
        if not file.parts:
            raise ValueError("it is cut off")
        channels = {name: channel.pixels for name, channel in file.channels().items()}
    # Renderers put depth in Z, beside the colour.
    names = ["Z"] if "Z" in channels else sorted(channels.keys() - {"A"}, reverse=True)
    return np.dstack([channels[name] for name in names])
