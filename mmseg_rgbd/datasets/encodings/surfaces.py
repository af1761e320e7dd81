"""Rays, gravity and the floor, for the encodings that describe a scene.

Coordinates are the camera's: x to the right, y down and z ahead, in metres.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ...files.camera import Intrinsics
from ...layers.resize import resize_to

KINECT_FIELD_OF_VIEW = 75.26  # Degrees along the diagonal, in NYUv2.
# The lowest points are the floor if they lie this far below the camera. If not, the floor is out
# of view, and the camera is taken to be at its usual height (Gupta et al., ECCV 2014).
_LOWEST_CAMERA, _USUAL_CAMERA = 0.9, 1.3


def assumed_camera(rows: int, columns: int, diagonal: float, field_of_view: float) -> Intrinsics:
    focal = diagonal / 2 / math.tan(math.radians(field_of_view) / 2)
    return Intrinsics(focal, focal, (columns - 1) / 2, (rows - 1) / 2)


def rays_through(maps: Tensor, camera: Intrinsics) -> Tensor:
    """(3, h, w): where each pixel of (B, C, h, w) `maps` looks, at z = 1."""
    y, x = (torch.arange(side).to(maps) for side in maps.shape[2:])
    y, x = (y - camera.cy) / camera.fy, (x - camera.cx) / camera.fx
    return torch.stack(torch.broadcast_tensors(x, y[:, None], x.new_ones(())))


def filled(sums: Tensor, halvings: int) -> Tensor:
    """(B, 2, h, w) weighted values and weights in; values, with holes filled from coarser means."""
    total, weight = sums.chunk(2, 1)
    means = total / weight.clamp_min(1e-9)
    if not halvings:
        return means
    # The last row and column are repeated for an odd size, and dropped again for an even one.
    halved = F.avg_pool2d(F.pad(sums, (0, 1, 0, 1), mode="replicate"), 2)
    return torch.where(weight > 0, means, resize_to(filled(halved, halvings - 1), sums.shape[2:]))


def up_direction(normals: Tensor, weights: Tensor) -> Tensor:
    """(B, 3, 1, 1): the direction most along level surfaces' normals and across upright ones'.

    From Gupta, Arbelaez and Malik (CVPR 2013), starting at the picture's own up.
    """
    normals, weights = normals.flatten(2), weights.flatten(2)  # (B, 3, N), (B, 1, N)
    up = normals.new_tensor([0, -1, 0]).expand(len(normals), 3)
    for degrees in 45, 45, 15, 15:
        along, limit = (up[:, None] @ normals).abs(), math.radians(degrees)
        votes = weights * ((along > math.cos(limit)).float() - (along < math.sin(limit)).float())
        matrix = (votes * normals) @ normals.mT / votes.abs().sum(2, keepdim=True).clamp_min(1)
        # Powers find the main eigenvector. Unlike a solver, they keep the guess where the scene
        # does not decide, as with one wall.
        matrix = torch.linalg.matrix_power(torch.eye(3).to(matrix) + matrix, 16)
        up = F.normalize((matrix @ up[..., None])[..., 0], dim=1)
    return up[..., None, None]


def floor_level(lowest: Tensor) -> Tensor:
    """(B,) heights of the lowest points, over the camera, in; the floor's, (B, 1, 1, 1), out."""
    return torch.where(lowest < -_LOWEST_CAMERA, lowest, -_USUAL_CAMERA)[:, None, None, None]
