"""The result of segmenting one frame, and the pictures and point clouds derived from it."""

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
    """The prediction for one frame, with every map at the size of the colour image.

    Args:
        labels: The (H, W) uint8 label ids, coded as in the data set's label files.
        indices: The (H, W) uint8 class indices, which are positions in `classes`.
        classes: The class names.
        palette: Each class's RGB colour.
        rgb: The (H, W, 3) uint8 colour image.
        depth: The (H, W) depth in metres, 0 where missing, or the (H, W, C) image that the model
            reads in place of depth.
        intrinsics: The camera's fx, fy, cx and cy in pixels, if known.
        confidence: The (H, W) float32 probability of the predicted class, if it was asked for.
    """

    labels: np.ndarray
    indices: np.ndarray
    classes: Sequence[str]
    palette: Palette
    rgb: np.ndarray
    depth: np.ndarray
    intrinsics: Sequence[float] | None = None
    confidence: np.ndarray | None = None

    def overlay(self) -> np.ndarray:
        """Return the frame tinted by class, with a legend to its right, as uint8 RGB."""
        return overlay(self.rgb, self.indices, self.classes, self.palette)

    def areas(self) -> dict[str, int]:
        """Return the number of pixels of each class, by name."""
        counts = np.bincount(self.indices.ravel(), minlength=len(self.classes))
        return dict(zip(self.classes, counts.tolist(), strict=True))

    def point_cloud(self) -> np.ndarray:
        """Return a structured array with one point for each pixel that has depth.

        Its fields are `x`, `y` and `z` (metres to the right, down and ahead of the camera), `red`,
        `green`, `blue` and `label`. It needs metric depth and intrinsics.
        """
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
