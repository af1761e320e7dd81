"""HHA (Gupta, Girshick, Arbelaez and Malik, ECCV 2014): disparity, height and angle."""

import math

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor

from ...files.camera import Intrinsics
from . import surfaces
from .simple import DepthEncoding
from .surfaces import KINECT_FIELD_OF_VIEW

# Planes are fitted in windows of these radii, in pixels: one for the angle, and one for gravity.
_ANGLE_RADIUS, _GRAVITY_RADIUS = 3, 10
_GRAVITY_STRIDE = 4


@MODELS.register_module()
class HHADepth(DepthEncoding):
    """Encodes depth as the usual 8-bit HHA image, divided by 255.

    Red is 310 divided by the distance in metres, green is the height above the floor in
    centimetres, and blue is 38 plus the angle in degrees between the surface normal and the up
    direction. Holes are filled from their surroundings.

    Args:
        field_of_view: The diagonal field of view, in degrees, to assume for a frame that has no
            intrinsics.
    """

    uses_intrinsics = True

    def __init__(self, *, field_of_view: float = KINECT_FIELD_OF_VIEW) -> None:
        super().__init__()
        self.field_of_view = field_of_view

    def forward(self, metres: Tensor, camera: Intrinsics | None = None) -> Tensor:
        """Encode (B, 1, H, W) metres as (B, 3, H, W) values from 0 to 1."""
        rows, columns = metres.shape[2:]
        diagonal = math.hypot(rows, columns)
        camera = camera or surfaces.assumed_camera(rows, columns, diagonal, self.field_of_view)
        valid = (metres > 0).to(metres.dtype)
        sums = torch.cat([valid / metres.clamp_min(1e-3), valid], 1)
        disparity = surfaces.filled(sums, max(rows, columns).bit_length()).clamp_min(1e-3)
        rays = surfaces.rays_through(metres, camera)

        coarse = _normals(disparity, rays, camera, _GRAVITY_RADIUS)
        sparse = (maps[..., ::_GRAVITY_STRIDE, ::_GRAVITY_STRIDE] for maps in (coarse, valid))
        up = surfaces.up_direction(*sparse)
        height = (rays / disparity * up).sum(1, keepdim=True)
        lowest = torch.where(metres > 0, height, 0).amin((1, 2, 3))
        along = (_normals(disparity, rays, camera, _ANGLE_RADIUS) * up).sum(1, keepdim=True)
        channels = [
            310 * disparity.clamp_max(1),
            100 * (height - surfaces.floor_level(lowest)),
            38 + along.clamp(-1, 1).acos().rad2deg(),
        ]
        return torch.cat(channels, 1).round().clamp(0, 255) / 255 * valid.amax((2, 3), keepdim=True)


def _normals(disparity: Tensor, rays: Tensor, camera: Intrinsics, radius: int) -> Tensor:
    """Return the (B, 3, H, W) unit normals of planes fitted to a square window at each pixel.

    Each is the least-squares fit of disparity = a*x + b*y + c. Over a whole window x and y are
    uncorrelated, so a and b come from two separable filters.
    """
    steps = torch.arange(-radius, radius + 1).to(disparity)
    mean, slope = torch.full_like(steps, 1 / len(steps)), steps / steps.square().sum()
    across = torch.stack([camera.fx * slope, mean, mean])[:, None, None]
    down = torch.stack([mean, camera.fy * slope, mean])[:, None, :, None]
    padded = F.pad(disparity, [radius] * 4, mode="replicate")
    slopes, level = F.conv2d(F.conv2d(padded, across), down, groups=3).split([2, 1], 1)
    plane = torch.cat([slopes, level - (slopes * rays[:2]).sum(1, keepdim=True)], 1)
    return -plane * plane.square().sum(1, keepdim=True).clamp_min(1e-20).rsqrt()
