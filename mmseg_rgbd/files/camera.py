"""A colour camera's intrinsics, and the camera.json that holds them."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError
from .atomic import read_json

CAMERA_FILE = "camera.json"


class Intrinsics(NamedTuple):
    """Holds a pinhole camera's intrinsics, in pixels of the colour image as it is stored.

    Args:
        fx: The horizontal focal length.
        fy: The vertical focal length.
        cx: The column of the principal point.
        cy: The row of the principal point.
    """

    fx: float
    fy: float
    cx: float
    cy: float

    def field_of_view(self, height: int, width: int) -> float:
        """Return the diagonal field of view, in degrees, for an image of this size."""
        return 2 * math.degrees(math.atan(math.hypot(width / self.fx, height / self.fy) / 2))


def intrinsics_for(values: Sequence[float], shape: Sequence[int], frame: object) -> Intrinsics:
    """Return four numbers as intrinsics, after checking that they are plausible for a frame.

    Args:
        values: The camera's fx, fy, cx and cy, in pixels.
        shape: The frame's shape, which starts with its height and width.
        frame: The frame's name, for the error message.
    """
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
    """Reads the intrinsics in a data set's `camera.json`, if it has that file.

    The file holds fx, fy, cx and cy either once for all frames, or under each frame's ID.

    Args:
        root: The folder that holds the file, or None for no intrinsics.
    """

    def __init__(self, root: str | Path | None) -> None:
        self.path = Path(root or "", CAMERA_FILE)
        self.exist = root is not None and self.path.is_file()
        self._content = read_json(self.path, "Mend it.") if self.exist else None

    def of(self, frame: str) -> tuple[float, ...] | None:
        """Return fx, fy, cx and cy for a frame's ID, or None if there is no `camera.json`."""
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
