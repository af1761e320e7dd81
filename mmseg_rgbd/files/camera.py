"""A colour camera's intrinsics, and the camera.json that holds them."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError
from .atomic import read_json

CAMERA_FILE = "camera.json"


class Intrinsics(NamedTuple):
    """In pixels of the colour image as stored."""

    fx: float
    fy: float
    cx: float
    cy: float

    def field_of_view(self, height: int, width: int) -> float:
        """Degrees along the diagonal."""
        return 2 * math.degrees(math.atan(math.hypot(width / self.fx, height / self.fy) / 2))


def intrinsics_for(values: Sequence[float], shape: Sequence[int], frame: object) -> Intrinsics:
    """Check that `values` can be those of a frame of that `shape`."""
    height, width = shape[:2]
    if len(values) != 4 or not all(0 < value < math.inf for value in values):
        raise UserError(f"The intrinsics are {list(values)}. Give fx, fy, cx and cy, in pixels.")
    camera = Intrinsics(*map(float, values))
    is_central = 0.3 < camera.cx / width < 0.7 and 0.3 < camera.cy / height < 0.7
    if not is_central or not 0.5 < camera.fx / camera.fy < 2 or camera.fx < width / 10:
        raise UserError(
            f"{camera} do not fit {frame}, which is {width}x{height}. Give the colour camera's fx, "
            "fy, cx and cy, in that order, in pixels at that size."
        )
    return camera


class Cameras:
    """`root`'s camera.json: fx, fy, cx and cy for all frames, or the same under each frame's ID."""

    def __init__(self, root: str | Path | None) -> None:
        self.path = Path(root or "", CAMERA_FILE)
        self.exist = root is not None and self.path.is_file()
        self._content = read_json(self.path, "Mend it.") if self.exist else None

    def of(self, frame: str) -> tuple[float, ...] | None:
        """None if there is no such file."""
        if (entry := self._content) is None:
            return None
        try:
            if "fx" not in entry or isinstance(entry["fx"], Mapping):
                entry = entry[frame]
            return tuple(float(entry[key]) for key in Intrinsics._fields)
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(
                f"{self.path} has no fx, fy, cx and cy for the frame {frame}. Give those four "
                "numbers for all frames, or under each frame's ID."
            ) from error
