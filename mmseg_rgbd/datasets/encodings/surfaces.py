"""Rays, gravity and the floor, for the encodings that describe a scene.

Coordinates are the camera's: x to the right, y down and z ahead, in metres.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from ...files.camera import Intrinsics
from ...layers.resize import resize_to

KINECT_FIELD_OF_VIEW = 75.26  # This is NYUv2's camera, in degrees along the diagonal.
# The lowest points are the floor if they lie over 0.9 metres below the camera. If not, the floor is
# out of view, and the camera is assumed to be 1.3 metres above it (Gupta et al., ECCV 2014).
_MIN_HEIGHT, _USUAL_HEIGHT = 0.9, 1.3


def assumed_camera(rows: int, columns: int, diagonal: float, field_of_view: float) -> Intrinsics:
    """Return the intrinsics of a camera with square pixels and a centred principal point.

    Args:
        rows: The image's height in pixels.
        columns: The image's width in pixels.
        diagonal: The length of the image's diagonal in pixels.
        field_of_view: The diagonal field of view in degrees.
    """
    focal = diagonal / 2 / math.tan(math.radians(field_of_view) / 2)
    return Intrinsics(focal, focal, (columns - 1) / 2, (rows - 1) / 2)


def rays_through(maps: Tensor, camera: Intrinsics) -> Tensor:
    """Return the (3, h, w) viewing rays of all pixels, scaled so that z = 1.

    Args:
        maps: A (B, C, h, w) tensor that gives the size, device and type.
        camera: The intrinsics at that size.
    """
    y, x = (torch.arange(side).to(maps) for side in maps.shape[2:])
    y, x = (y - camera.cy) / camera.fy, (x - camera.cx) / camera.fx
    return torch.stack(torch.broadcast_tensors(x, y[:, None], x.new_ones(())))


def filled(sums: Tensor, halvings: int) -> Tensor:
    """Return (B, 1, h, w) values in which holes are filled with the means of coarser scales.

    Args:
        sums: A (B, 2, h, w) tensor of values times their weights, and of the weights. A hole has a
            weight of 0.
        halvings: The number of coarser scales, each of half the size of the one before.
    """
    total, weight = sums.chunk(2, 1)
    means = total / weight.clamp_min(1e-9)
    if not halvings:
        return means
    # The last row and column are repeated for an odd size, and dropped again for an even one.
    halved = F.avg_pool2d(F.pad(sums, (0, 1, 0, 1), mode="replicate"), 2)
    return torch.where(weight > 0, means, resize_to(filled(halved, halvings - 1), sums.shape[2:]))


def up_direction(normals: Tensor, weights: Tensor) -> Tensor:
    """Estimate the direction opposite to gravity, as a (B, 3, 1, 1) unit vector.

    It is the direction most parallel to the normals of level surfaces and most perpendicular to
    those of upright ones. The iteration is that of Gupta, Arbelaez and Malik (CVPR 2013), and it
    starts at the image's own up direction.

    Args:
        normals: The (B, 3, h, w) unit surface normals.
        weights: The (B, 1, h, w) weight of each normal, which is 0 where depth is missing.
    """
    normals, weights = normals.flatten(2), weights.flatten(2)  # (B, 3, N), (B, 1, N)
    up = normals.new_tensor([0, -1, 0]).expand(len(normals), 3)
    for degrees in 45, 45, 15, 15:
        along, limit = (up[:, None] @ normals).abs(), math.radians(degrees)
        votes = weights * ((along > math.cos(limit)).float() - (along < math.sin(limit)).float())
        matrix = (votes * normals) @ normals.mT / votes.abs().sum(2, keepdim=True).clamp_min(1)
        # Power iteration finds the dominant eigenvector. Unlike a solver, it keeps the current
        # estimate where the scene is ambiguous, as it is with a single wall.
        matrix = torch.linalg.matrix_power(torch.eye(3).to(matrix) + matrix, 16)
        up = F.normalize((matrix @ up[..., None])[..., 0], dim=1)
    return up[..., None, None]


def floor_level(lowest: Tensor) -> Tensor:
    """Return the floor's height relative to the camera, as (B, 1, 1, 1) negative metres.

    Args:
        lowest: The (B,) heights of each frame's lowest points, relative to the camera.
    """
    return torch.where(lowest < -_MIN_HEIGHT, lowest, -_USUAL_HEIGHT)[:, None, None, None]
