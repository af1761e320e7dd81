"""Colour, depth and label images, from files or arrays.

Pixels are used as stored. An EXIF rotation is ignored, as it would turn colour without its depth.
"""

from collections.abc import Sequence
from io import BytesIO
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import UserError, first_line
from .atomic import replacing

ImageSource = str | PathLike[str] | np.ndarray

MAX_PIXELS = 50_000_000
_SATURATED = 65535


def read_colour(source: ImageSource) -> np.ndarray:
    """Return (H, W, 3) uint8 RGB."""
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or source.ndim != 3 or source.shape[2] != 3 or not source.size:
            raise UserError(
                f"The colour array is {source.dtype} {source.shape}. Give uint8 (H, W, 3), in RGB "
                "order, before the depth."
            )
        return source
    image = decode_image(source)
    if image.mode.startswith(("I", "F")):
        raise UserError(f"{source} looks like depth, not colour. Give the colour image first.")
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def read_depth(source: ImageSource, units_per_metre: float | None = None) -> np.ndarray:
    """Return (H, W) float32 metres, 0 where missing.

    Without `units_per_metre`, integers are millimetres and floats are metres.
    """
    raw = source if isinstance(source, np.ndarray) else np.asarray(decode_image(source))
    if raw.ndim == 3 and raw.shape[2] == 1:
        raw = raw[..., 0]
    if raw.ndim != 2 or raw.itemsize == 1 or raw.dtype.kind not in "iuf":
        raise UserError(
            f"{_name(source, 'depth')} is {raw.dtype} {raw.shape}, which is a picture, not a depth "
            "map. Give the camera's own depth: one channel, 16-bit millimetres or float metres."
        )
    is_float = raw.dtype.kind == "f"
    if units_per_metre is None:
        units_per_metre = 1 if is_float else 1000
    if not 0 < units_per_metre < np.inf:
        raise UserError(f"The depth scale is {units_per_metre}. Give units a metre, such as 1000.")
    valid = (raw > 0) & (np.isfinite(raw) if is_float else raw != _SATURATED)
    return np.where(valid, raw, 0).astype(np.float32) / np.float32(units_per_metre)


def read_pair(
    rgb: ImageSource, depth: ImageSource, units_per_metre: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Read a frame's colour and depth, which must be the same size."""
    colour, metres = read_colour(rgb), read_depth(depth, units_per_metre)
    require_same_size(_name(depth, "depth"), metres.shape, _name(rgb, "colour"), colour.shape)
    return colour, metres


def read_label(path: str | Path) -> np.ndarray:
    """Return (H, W) integer ids as stored; of a palette image, its indices."""
    image = decode_image(path)
    ids = np.asarray(image)
    if ids.ndim != 2 or ids.dtype.kind == "f" or image.format == "JPEG":
        raise UserError(
            f"{path} is a {image.format} image in mode {image.mode}. Save labels as PNG with one "
            "channel that holds the class ids."
        )
    return ids.astype(np.uint8) if ids.dtype == bool else ids


def require_same_size(
    name: object, shape: Sequence[int], other_name: object, other_shape: Sequence[int]
) -> None:
    if tuple(shape[:2]) != tuple(other_shape[:2]):
        raise UserError(
            f"{name} is {shape[1]}x{shape[0]}, but {other_name} is {other_shape[1]}x"
            f"{other_shape[0]}. Save both at one size, aligned pixel for pixel."
        )


def write_image(path: Path, pixels: np.ndarray) -> None:
    """Write RGB, or one channel of 8 or 16 bits, in the format that the suffix names."""
    with replacing(path) as partial:
        image_format = Image.registered_extensions()[path.suffix]
        Image.fromarray(pixels).save(partial, image_format, quality=92, compress_level=1)


def decode_image(path: str | PathLike[str], content: BytesIO | None = None) -> Image.Image:
    """Decode the whole file, or `content` in its name."""
    too_large = f"{path} has more than {MAX_PIXELS:,} pixels. Scale it down."
    try:
        with Image.open(content or Path(path)) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UserError(too_large)
            image.load()
    except Image.DecompressionBombError as error:
        raise UserError(too_large) from error
    except FileNotFoundError as error:
        raise UserError(f"{path}: no such file. Check the path.") from error
    except (OSError, SyntaxError) as error:  # Pillow's SyntaxError is a broken PNG chunk.
        raise UserError(
            f"Cannot read {path} as an image ({first_line(error)}). Replace it with a whole PNG, "
            "JPEG or TIFF file."
        ) from error
    return image


def _name(source: ImageSource, role: str) -> str:
    return f"The {role} array" if isinstance(source, np.ndarray) else str(source)
