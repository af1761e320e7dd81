"""The one reader of depth, or of whatever image stands in for it."""

from dataclasses import dataclass
from os.path import samefile

import numpy as np

from ..errors import UserError
from .arrays import read_array
from .images import ImageSource, name_of, read_colour, resized_nearest

MAX_DEPTH = 10.0  # Metres: NYUv2's farthest, and more than most indoor cameras reach.
_MIN_MEDIAN = 0.05
_SATURATED = 65535
_SHAPE_TOLERANCE = 0.01
_SET_SCALE = "--depth-scale (depth_scale in Python or a config)"


@dataclass(frozen=True)
class DepthFormat:
    """How to read depth. Without `units_per_metre`, integers are millimetres and floats metres.

    With `channels` it is no distance but a picture, such as HHA or a thermal image.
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
        if units_per_metre is None and not (
            isinstance(depth, np.ndarray) and depth.dtype.kind == "f"
        ):
            units_per_metre = self.units_per_metre
        return DepthFormat(
            units_per_metre, self.max_depth if max_depth is None else max_depth, self.channels
        )


_USUAL = DepthFormat()


def read_pair(
    rgb: ImageSource, depth: ImageSource, form: DepthFormat = _USUAL
) -> tuple[np.ndarray, np.ndarray]:
    """Read a frame's colour, and its depth at the colour's size."""
    colour = read_colour(rgb)
    values = read_depth(depth, form, rgb)
    require_same_view(values, colour.shape, depth, rgb)
    return colour, resized_nearest(values, colour.shape)


def read_depth(
    source: ImageSource, form: DepthFormat = _USUAL, rgb: ImageSource | None = None
) -> np.ndarray:
    """Return (H, W) float32 metres, 0 where missing; or a picture, (H, W, channels) in 0 to 1.

    If `source` is the very file `rgb`, a picture is what follows its three colour channels.
    """
    name = name_of(source, "depth")
    raw = source if isinstance(source, np.ndarray) else read_array(source)
    if raw.ndim not in (2, 3) or not raw.size or raw.dtype.kind not in "iuf":
        raise UserError(f"{name} is {raw.dtype} {raw.shape}. Give numbers, as (H, W) or (H, W, C).")
    raw = np.atleast_3d(raw)
    if form.channels is None:
        return _metres(_without_repeats(raw), form, name)
    if raw.shape[2] == 3 + form.channels and _are_one(source, rgb):
        return _shares(raw[..., 3:], form, name)
    if raw.shape[2] > form.channels:
        raw = _without_repeats(raw) if form.channels == 1 else _without_alpha(raw)
    if raw.shape[2] != form.channels:
        raise UserError(
            f"{name} has {raw.shape[2]} channels, but the model reads a picture of "
            f"{form.channels}. Give the kind of image that it was trained on."
        )
    return _shares(raw, form, name)


def require_same_view(
    values: np.ndarray, shape: tuple[int, ...], depth: ImageSource, rgb: ImageSource
) -> None:
    """Depth may have another size than the colour's `shape`, but not other proportions."""
    (rows, columns), (height, width) = values.shape[:2], shape[:2]
    if abs(columns * height / (rows * width) - 1) > _SHAPE_TOLERANCE:
        is_turned = abs(columns * width / (rows * height) - 1) <= _SHAPE_TOLERANCE
        raise UserError(
            f"{name_of(depth, 'depth')} is {columns}x{rows}, but {name_of(rgb, 'colour')} is "
            f"{width}x{height}, so they do not show the same view. "
            + (
                "One is turned: an EXIF rotation is not applied. Save both the same way up."
                if is_turned
                else "Register depth to the colour camera first, as with the camera's own 'align' "
                "function. Resizing alone would put it beside its objects."
            )
        )


def _metres(raw: np.ndarray, form: DepthFormat, name: str) -> np.ndarray:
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
        is_8_bit = not (is_float or form.units_per_metre) and median < 0.256 > metres.max()
        if is_8_bit or not _MIN_MEDIAN <= median <= form.max_depth:
            raise UserError(
                f"{name} holds {raw[valid].min():g} to {raw[valid].max():g}. At {scale:g} a "
                f"metre its median is {median:.3g} m, which is implausible. Set {_SET_SCALE} to "
                "its units a metre: 1 for metres, 1000 for millimetres, 5000 for TUM's files."
                + " If the scene is that deep, raise --max-depth (max_depth)."
                * bool(median > form.max_depth)
            )
    metres[metres > form.max_depth] = 0
    return metres


def _shares(raw: np.ndarray, form: DepthFormat, name: str) -> np.ndarray:
    full = form.units_per_metre or (np.iinfo(raw.dtype).max if raw.dtype.kind == "u" else 1)
    shares = np.nan_to_num(raw.astype(np.float32, order="C") / np.float32(full), posinf=0, neginf=0)
    if shares.min() < 0 or shares.max() > 1:
        raise UserError(
            f"{name} holds {np.nanmin(raw):g} to {np.nanmax(raw):g}, but the model reads a picture "
            f"from 0 to {full:g}. Set {_SET_SCALE} to the largest value that it can hold."
        )
    return shares


def _without_alpha(raw: np.ndarray) -> np.ndarray:
    return raw[..., :3] if raw.shape[2] == 4 and (raw[..., 3] == raw[0, 0, 3]).all() else raw


def _without_repeats(raw: np.ndarray) -> np.ndarray:
    """One channel, if the file holds it three times."""
    if (raw := _without_alpha(raw)).shape[2] != 3:
        return raw
    return raw[..., :1] if np.array_equal(raw[..., 1:], raw[..., :2], equal_nan=True) else raw


def _are_one(first: ImageSource, second: ImageSource | None) -> bool:
    if second is None or isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return first is second
    return samefile(first, second)
