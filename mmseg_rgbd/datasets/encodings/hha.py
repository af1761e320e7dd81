"""HHA (Gupta, Girshick, Arbelaez and Malik, ECCV 2014): disparity, height and angle."""

import math

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor

from ...files.camera import Intrinsics
from .simple import DepthEncoding
from .surfaces import (
    KINECT_FIELD_OF_VIEW,
    assumed_camera,
    filled,
    floor_level,
    rays_through,
    up_direction,
)

_FINE, _COARSE = 3, 10  # Radii in pixels of the planes fitted for the angle, and for gravity.
_GRAVITY_STRIDE = 4


@MODELS.register_module()
class HHADepth(DepthEncoding):
    """The usual 8-bit picture, over 255. Red is 310 over the distance in metres, green is
    centimetres over the floor, and blue is 38 plus the degrees between the surface's normal and up.

    Holes are filled from their surroundings. Without intrinsics, the camera is taken to see
    `field_of_view` degrees along the diagonal.
    """

    uses_intrinsics = True

    def __init__(self, *, field_of_view: float = KINECT_FIELD_OF_VIEW) -> None:
        super().__init__()
        self.field_of_view = field_of_view

    def forward(self, metres: Tensor, camera: Intrinsics | None = None) -> Tensor:
        rows, columns = metres.shape[2:]
        diagonal = math.hypot(rows, columns)
        camera = camera or assumed_camera(rows, columns, diagonal, self.field_of_view)
        valid = (metres > 0).to(metres.dtype)
        sums = torch.cat([valid / metres.clamp_min(1e-3), valid], 1)
        nearness = filled(sums, max(rows, columns).bit_length()).clamp_min(1e-3)
        rays = rays_through(metres, camera)

        coarse = _normals(nearness, rays, camera, _COARSE)
        up = up_direction(*(m[..., ::_GRAVITY_STRIDE, ::_GRAVITY_STRIDE] for m in (coarse, valid)))
        height = (rays / nearness * up).sum(1, keepdim=True)
        lowest = torch.where(metres > 0, height, 0).amin((1, 2, 3))
        along = (_normals(nearness, rays, camera, _FINE) * up).sum(1, keepdim=True)
        channels = [
            310 * nearness.clamp_max(1),
            100 * (height - floor_level(lowest)),
            38 + along.clamp(-1, 1).acos().rad2deg(),
        ]
        return torch.cat(channels, 1).round().clamp(0, 255) / 255 * valid.amax((2, 3), keepdim=True)


def _normals(nearness: Tensor, rays: Tensor, camera: Intrinsics, radius: int) -> Tensor:
    """Of the least-squares plane, nearness = a*x + b*y + c, in each pixel's square window.

    Over a whole window x and y are uncorrelated, so a and b are two separable filters.
    """
    steps = torch.arange(-radius, radius + 1).to(nearness)
    mean, slope = torch.full_like(steps, 1 / len(steps)), steps / steps.square().sum()
    across = torch.stack([camera.fx * slope, mean, mean])[:, None, None]
    down = torch.stack([mean, camera.fy * slope, mean])[:, None, :, None]
    padded = F.pad(nearness, [radius] * 4, mode="replicate")
    slopes, level = F.conv2d(F.conv2d(padded, across), down, groups=3).split([2, 1], 1)
    plane = torch.cat([slopes, level - (slopes * rays[:2]).sum(1, keepdim=True)], 1)
    return -plane * plane.square().sum(1, keepdim=True).clamp_min(1e-20).rsqrt()
