"""Colour and label images, from files or arrays.

Pixels are used as stored. An EXIF rotation is ignored, because it would rotate the colour image but
not its depth.
"""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from ..errors import UserError, first_line
from .atomic import write_bytes

ImageSource = str | PathLike[str] | np.ndarray

MAX_PIXELS = 50_000_000
IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp"}
ARRAY_SUFFIXES = {".npy", ".npz", ".pfm", ".exr"}
# Pillow may open only these formats. For EPS, it would run Ghostscript on an untrusted file.
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "PPM", "WEBP")


def read_colour(source: ImageSource) -> np.ndarray:
    """Return a colour image as (H, W, 3) uint8 RGB, and refuse one that looks like depth.

    Args:
        source: A path, or a uint8 or uint16 array that is grey, RGB or RGBA.
    """
    name = name_of(source, "colour")
    swapped = UserError(f"{name} looks like depth, not colour. Give the colour image first.")
    if isinstance(source, np.ndarray):
        pixels = source
    elif Path(source).suffix.lower() in ARRAY_SUFFIXES:
        raise swapped
    else:
        image = decode_image(source)
        keeps_mode = image.mode == "RGB" or image.mode.startswith(("I", "F"))
        pixels = np.asarray(image if keeps_mode else image.convert("RGB"))
    is_image = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4))
    if not is_image or not pixels.size:
        raise UserError(f"{name} has the shape {pixels.shape}. Give (H, W, 3), in RGB order.")
    pixels = np.atleast_3d(pixels)
    is_grey = pixels.shape[2] == 1
    # A 16-bit grey photograph fills its range, whereas indoor depth in millimetres stays in the
    # lowest quarter of it.
    if is_grey and pixels.itemsize > 1 and (pixels.dtype.kind != "u" or pixels.max() < 2**14):
        raise swapped
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        raise UserError(f"{name} is {pixels.dtype}. Give uint8 or uint16, before the depth.")
    if pixels.itemsize == 2:
        pixels = (pixels >> 8).astype(np.uint8)
    return np.ascontiguousarray(pixels.repeat(3, 2) if is_grey else pixels[..., :3])


def read_label(path: str | Path) -> np.ndarray:
    """Return a label image's (H, W) integer ids as they are stored.

    Args:
        path: An image with one channel. A palette image gives its indices, and JPEG is refused.
    """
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
    """Refuse two images that differ in height or width.

    Args:
        name: The first image's name, for the error message.
        shape: The first image's shape, which starts with its height and width.
        other_name: The second image's name.
        other_shape: The second image's shape.
    """
    if tuple(shape[:2]) != tuple(other_shape[:2]):
        raise UserError(
            f"{name} is {shape[1]}x{shape[0]}, but {other_name} is {other_shape[1]}x"
            f"{other_shape[0]}. Save both at one size, aligned pixel for pixel."
        )


def resized_nearest(values: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """Return a map resized by nearest neighbour, which never blends a reading with a hole.

    Args:
        values: The map, as (H, W) or (H, W, C). It is returned itself if it has the right size.
        shape: A shape that starts with the new height and width.
    """
    height, width = shape[:2]
    if values.shape[:2] == (height, width):
        return values
    resized = cv2.resize(values, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return resized.reshape(height, width, *values.shape[2:])  # OpenCV drops a single channel.


def image_bytes(pixels: np.ndarray, suffix: str) -> bytes:
    """Return an image encoded as the contents of a file.

    Args:
        pixels: (H, W, 3) uint8 RGB, or (H, W) values of 8 or 16 bits.
        suffix: The extension that selects the format, such as ".png".
    """
    image_format = Image.registered_extensions()[suffix]
    Image.fromarray(pixels).save(content := BytesIO(), image_format, quality=92, compress_level=1)
    return content.getvalue()


def write_image(path: Path, pixels: np.ndarray) -> None:
    """Write an image whole, or not at all.

    Args:
        path: The file. Its suffix names the format.
        pixels: (H, W, 3) uint8 RGB, or (H, W) values of 8 or 16 bits.
    """
    write_bytes(path, image_bytes(pixels, path.suffix))


def decode_image(path: str | PathLike[str], content: BytesIO | None = None) -> Image.Image:
    """Return an image with all its pixels decoded.

    Args:
        path: The file. If `content` is given, it only names the image in error messages.
        content: The file's bytes, if they are already in memory.
    """
    with opened_image(path, content) as image:
        image.load()
    return image


@contextmanager
def opened_image(
    path: str | PathLike[str], content: BytesIO | None = None
) -> Iterator[Image.Image]:
    """Open an image and check its header, without decoding its pixels.

    Errors from reading it, including those inside the `with` block, become a `UserError`.

    Args:
        path: The file. If `content` is given, it only names the image in error messages.
        content: The file's bytes, if they are already in memory.
    """
    try:
        with Image.open(content or Path(path), formats=_FORMATS) as image:
            require_small(path, image.width * image.height)
            if image.format == "TIFF" and content is None:
                require_plain_tiff(path)
            yield image
    except UserError:
        raise
    except Image.DecompressionBombError:
        require_small(path, MAX_PIXELS + 1)
    except FileNotFoundError as error:
        raise UserError(f"{path}: no such file. Check the path.") from error
    except (OSError, SyntaxError, ValueError) as error:  # SyntaxError means a broken chunk.
        raise UserError(
            f"Cannot read {path} as an image ({first_line(error)}). Replace it with a whole PNG, "
            "JPEG or TIFF file."
        ) from error


def require_small(path: object, pixels: int) -> None:
    """Refuse an image with more than `MAX_PIXELS` pixels.

    Args:
        path: The file, for the error message.
        pixels: The image's height times its width.
    """
    if pixels > MAX_PIXELS:
        raise UserError(f"{path} has more than {MAX_PIXELS:,} pixels. Scale it down.")


def require_plain_tiff(path: str | PathLike[str]) -> None:
    """Refuse a TIFF file that is corrupted, too large, or rotated by an orientation tag.

    Only the tags are read, which Pillow can do even for kinds of TIFF that it cannot decode.

    Args:
        path: The file.
    """
    with open(path, "rb") as file:
        start = file.read(16)
        is_bigtiff = start[2:3] == b"+"
        try:
            tags = ImageFileDirectory_v2(start if is_bigtiff else start[:8])
            file.seek(tags.next)
            tags.load(file)
            require_small(path, tags[Tag.ImageWidth] * tags[Tag.ImageLength])
        except (SyntaxError, KeyError, TypeError, struct.error) as error:
            raise UserError(f"Cannot read {path}: this TIFF is damaged. Save it again.") from error
    if tags.get(Tag.Orientation, 1) != 1:
        # Both Pillow and OpenCV would rotate the image by this tag.
        raise UserError(
            f"{path} has an orientation tag, which would turn it apart from the rest of its frame. "
            "Save it without one, the same way up as they are."
        )


def name_of(source: ImageSource, role: str) -> str:
    """Return the name by which messages refer to an image: its path, or "The ROLE array".

    Args:
        source: A path or an array.
        role: What the image holds, such as "colour" or "depth".
    """
    return f"The {role} array" if isinstance(source, np.ndarray) else str(source)
