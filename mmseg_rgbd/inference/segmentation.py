"""One frame's result, and what can be made of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import UserError
from ..files.camera import intrinsics_for
from ..reporting.drawing import Palette, overlay

_COLOURS = ("red", "green", "blue")
POINT = np.dtype([(n, "<f4") for n in "xyz"] + [(n, "u1") for n in (*_COLOURS, "label")])


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Every map is at the colour image's size."""

    labels: np.ndarray
    """(H, W) uint8 ids, as in the data set's label files."""
    indices: np.ndarray
    """(H, W) uint8 positions in `classes`."""
    classes: Sequence[str]
    palette: Palette
    rgb: np.ndarray
    depth: np.ndarray
    """(H, W) metres, 0 where missing; or the picture that stood in for depth."""
    intrinsics: Sequence[float] | None = None
    confidence: np.ndarray | None = None
    """(H, W) float32: the model's probability for its choice, if that was asked for."""

    def overlay(self) -> np.ndarray:
        """The frame tinted by class, with a legend to its right, as uint8 RGB."""
        return overlay(self.rgb, self.indices, self.classes, self.palette)

    def areas(self) -> dict[str, int]:
        """Each class's pixels."""
        counts = np.bincount(self.indices.ravel(), minlength=len(self.classes))
        return dict(zip(self.classes, counts.tolist(), strict=True))

    def point_cloud(self) -> np.ndarray:
        """A POINT for each measured pixel: metres to the right, down and ahead, colour and id."""
        if self.intrinsics is None or self.depth.ndim != 2:
            raise UserError("A point cloud needs metric depth and --intrinsics FX FY CX CY.")
        fx, fy, cx, cy = intrinsics_for(self.intrinsics, self.depth.shape, "the frame")
        rows, columns = measured = self.depth.nonzero()
        points, z = np.empty(len(rows), POINT), self.depth[measured]
        points["x"], points["y"], points["z"] = (columns - cx) / fx * z, (rows - cy) / fy * z, z
        for name, values in zip(_COLOURS, self.rgb[measured].T, strict=True):
            points[name] = values
        points["label"] = self.labels[measured]
        return points
