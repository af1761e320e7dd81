"""Reading depth, or a picture that takes its place, such as HHA or a thermal image."""

from dataclasses import dataclass
from os.path import samefile

import numpy as np

from ..errors import UserError
from .arrays import read_array
from .images import ImageSource, name_of, read_colour, resized_nearest

MAX_DEPTH = 10.0  # In metres. This is NYUv2's limit, and beyond the range of most indoor cameras.
_MIN_MEDIAN = 0.05
_SATURATED = 65535
_SHAPE_TOLERANCE = 0.01
_SET_SCALE = "--depth-scale (depth_scale in Python or a config)"


@dataclass(frozen=True)
class DepthFormat:
    """Describes what the values in a depth file mean.

    Args:
        units_per_metre: The stored value of one metre. By default integers are millimetres and
            floats are metres. For a picture, it is the stored value that is scaled to 1.
        max_depth: The distance in metres past which a reading counts as missing.
        channels: If given, the file holds no distances but a picture with this many channels, such
            as HHA or a thermal image.
    """

    units_per_metre: float | None = None
    max_depth: float = MAX_DEPTH
    channels: int | None = None

    def __post_init__(self) -> None:
        if self.units_per_metre is not None and not 0 < self.units_per_metre < np.inf:
            raise UserError(
                f"The depth scale is {self.units_per_metre}. Give units a metre, such as 1000."
            )
        if not _MIN_MEDIAN < self.max_depth < np.inf:
            raise UserError(f"The maximum depth is {self.max_depth}. Give metres, such as 10.")

    def for_frame(
        self,
        depth: ImageSource,
        units_per_metre: float | None = None,
        max_depth: float | None = None,
    ) -> "DepthFormat":
        """Return the format of one frame that a user hands to a model with this format.

        Args:
            depth: The frame's depth. A float array is metres, whatever the model's files held.
            units_per_metre: The frame's own units, if the user gave them.
            max_depth: The frame's own range, if the user gave it.
        """
        is_float_array = isinstance(depth, np.ndarray) and depth.dtype.kind == "f"
        if units_per_metre is None and not is_float_array:
            units_per_metre = self.units_per_metre
        max_depth = self.max_depth if max_depth is None else max_depth
        return DepthFormat(units_per_metre, max_depth, self.channels)


_DEFAULT_FORMAT = DepthFormat()


def read_pair(
    rgb: ImageSource, depth: ImageSource, form: DepthFormat = _DEFAULT_FORMAT
) -> tuple[np.ndarray, np.ndarray]:
    """Return a frame's (H, W, 3) uint8 RGB image, and its depth resized to the same size.

    Args:
        rgb: The colour image, as a path or an array.
        depth: The depth, as a path or an array. It is read as in `read_depth`.
        form: What the depth values mean.
    """
    colour = read_colour(rgb)
    values = read_depth(depth, form, rgb)
    require_same_view(values, colour.shape, depth, rgb)
    return colour, resized_nearest(values, colour.shape)


def read_depth(
    source: ImageSource, form: DepthFormat = _DEFAULT_FORMAT, rgb: ImageSource | None = None
) -> np.ndarray:
    """Return depth as (H, W) float32 metres, with 0 where it is missing.

    If the format describes a picture, the result is (H, W, channels) with values from 0 to 1.

    Args:
        source: The depth, as a path or an array.
        form: What the values mean.
        rgb: The frame's colour image. If it is the same file or array as `source`, a picture is
            taken from the channels that follow the three colour channels.
    """
    name = name_of(source, "depth")
    raw = source if isinstance(source, np.ndarray) else read_array(source)
    if raw.ndim not in (2, 3) or not raw.size or raw.dtype.kind not in "iuf":
        raise UserError(f"{name} is {raw.dtype} {raw.shape}. Give numbers, as (H, W) or (H, W, C).")
    raw = np.atleast_3d(raw)
    if form.channels is None:
        return _to_metres(_without_repeated_channels(raw), form, name)
    if raw.shape[2] == 3 + form.channels and _is_same_source(source, rgb):
        return _to_unit_range(raw[..., 3:], form, name)
    if raw.shape[2] > form.channels:
        raw = _without_repeated_channels(raw) if form.channels == 1 else _without_alpha(raw)
    if raw.shape[2] != form.channels:
        raise UserError(
            f"{name} has {raw.shape[2]} channels, but the model reads a picture of "
            f"{form.channels}. Give the kind of image that it was trained on."
        )
    return _to_unit_range(raw, form, name)


def require_same_view(
    values: np.ndarray, shape: tuple[int, ...], depth: ImageSource, rgb: ImageSource
) -> None:
    """Refuse depth whose aspect ratio differs from the colour image's. Its size may differ.

    Args:
        values: The depth, as (H, W) or (H, W, C).
        shape: The colour image's shape.
        depth: The source of the depth, for the error message.
        rgb: The source of the colour image, for the error message.
    """
    (rows, columns), (height, width) = values.shape[:2], shape[:2]
    if abs(columns * height / (rows * width) - 1) > _SHAPE_TOLERANCE:
        fix = "Register depth to the colour camera first, as with the camera's own 'align' "
        fix += "function. Resizing alone would put it beside its objects."
        if abs(columns * width / (rows * height) - 1) <= _SHAPE_TOLERANCE:
            fix = "One is turned: an EXIF rotation is not applied. Save both the same way up."
        raise UserError(
            f"{name_of(depth, 'depth')} is {columns}x{rows}, but {name_of(rgb, 'colour')} is "
            f"{width}x{height}, so they do not show the same view. {fix}"
        )


def _to_metres(raw: np.ndarray, form: DepthFormat, name: str) -> np.ndarray:
    """Convert (H, W, 1) stored values to (H, W) metres, and refuse implausible distances."""
    if raw.itemsize == 1 or raw.shape[2] > 1:
        kind = "8-bit depth, which has lost its units"
        if raw.shape[2] > 1:
            kind = f"a picture of {raw.shape[2]} channels, such as a colour-mapped preview"
        raise UserError(
            f"{name} is not a depth map but {kind}. Give the colour image first, and then the "
            "camera's own depth: 16-bit millimetres or float metres. To train on HHA or thermal "
            "images, give `init` --picture."
        )
    raw, is_float = raw[..., 0], raw.dtype.kind == "f"
    scale = form.units_per_metre or (1 if is_float else 1000)
    valid = (raw > 0) & (np.isfinite(raw) if is_float else raw != _SATURATED)
    with np.errstate(over="ignore"):
        metres = np.where(valid, raw, 0).astype(np.float32, order="C") / np.float32(scale)
    step = max(min(raw.shape) // 60, 1)
    if (sample := metres[::step, ::step][valid[::step, ::step]]).size:
        median = np.median(sample)
        assumes_millimetres = not (is_float or form.units_per_metre)
        # Millimetres that all lie below 256 are most likely 8-bit depth in a wider type.
        is_8_bit = assumes_millimetres and median < 0.256 and metres.max() < 0.256
        if is_8_bit or not _MIN_MEDIAN <= median <= form.max_depth:
            hint = " If the scene is that deep, raise --max-depth (max_depth)."
            raise UserError(
                f"{name} holds {raw[valid].min():g} to {raw[valid].max():g}. At {scale:g} a "
                f"metre its median is {median:.3g} m, which is implausible. Set {_SET_SCALE} to "
                "its units a metre: 1 for metres, 1000 for millimetres, 5000 for TUM's files."
                + (hint if median > form.max_depth else "")
            )
    metres[metres > form.max_depth] = 0
    return metres


def _to_unit_range(raw: np.ndarray, form: DepthFormat, name: str) -> np.ndarray:
    """Scale a picture to values from 0 to 1, with 0 in place of any that are not finite."""
    full = form.units_per_metre or (np.iinfo(raw.dtype).max if raw.dtype.kind == "u" else 1)
    scaled = np.nan_to_num(raw.astype(np.float32, order="C") / np.float32(full), posinf=0, neginf=0)
    if scaled.min() < 0 or scaled.max() > 1:
        raise UserError(
            f"{name} holds {np.nanmin(raw):g} to {np.nanmax(raw):g}, but the model reads a picture "
            f"from 0 to {full:g}. Set {_SET_SCALE} to the largest value that it can hold."
        )
    return scaled


def _without_alpha(raw: np.ndarray) -> np.ndarray:
    """Drop the fourth of four channels if it is constant, as an unused alpha channel is."""
    return raw[..., :3] if raw.shape[2] == 4 and (raw[..., 3] == raw[0, 0, 3]).all() else raw


def _without_repeated_channels(raw: np.ndarray) -> np.ndarray:
    """Drop a constant alpha channel, and reduce three identical channels to one."""
    if (raw := _without_alpha(raw)).shape[2] != 3:
        return raw
    return raw[..., :1] if np.array_equal(raw[..., 1:], raw[..., :2], equal_nan=True) else raw


def _is_same_source(first: ImageSource, second: ImageSource | None) -> bool:
    """Return True if both are the same file or the same array."""
    if second is None or isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return first is second
    return samefile(first, second)
