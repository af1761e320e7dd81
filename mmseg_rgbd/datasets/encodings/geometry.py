"""A depth encoding that describes the scene's geometry: height, slope and edges."""

import math

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor

from ...files.camera import Intrinsics
from ...layers.free_size import free_size
from ...layers.resize import resize_to
from . import surfaces
from .simple import DepthEncoding
from .surfaces import KINECT_FIELD_OF_VIEW

_NEAR, _FAR, _CEILING = 0.3, 12.0, 3.5  # These limits are in metres.


@MODELS.register_module()
class GeometryDepth(DepthEncoding):
    """Encodes depth as six geometric channels that keep their meaning under a flip or a resize.

    In order, they are: whether depth was measured, log distance, height above the floor, the
    surface's angle to gravity, its angle to the optical axis, and depth edges. Holes are filled
    from their surroundings, and a frame without any depth is 0.

    Args:
        field_of_view: The diagonal field of view, in degrees, to assume for a frame that has no
            intrinsics.
        pixels: The length of the diagonal, in pixels, at which the channels are computed. They are
            then resized to the frame.
    """

    uses_intrinsics = True

    def __init__(self, *, field_of_view: float = KINECT_FIELD_OF_VIEW, pixels: int = 200) -> None:
        super().__init__()
        self.pixels = pixels
        self.field_of_view = field_of_view

    def forward(self, metres: Tensor, camera: Intrinsics | None = None) -> Tensor:
        """Encode (B, 1, H, W) metres as (B, 6, H, W) values from 0 to 1."""
        height, width = metres.shape[2:]
        scale = self.pixels / (height * height + width * width) ** 0.5
        rows, columns = free_size([max(math.floor(n * scale + 0.5), 2) for n in (height, width)])
        if camera is None:
            camera = surfaces.assumed_camera(rows, columns, self.pixels, self.field_of_view)
        else:
            camera = _scaled_camera(camera, rows / height, columns / width)
        valid = (metres > 0).to(metres.dtype)
        # Disparity (inverse depth) is linear across a plane, so averaging it leaves a wall flat.
        sums = torch.cat([valid / metres.clamp(_NEAR, _FAR), valid], 1)
        sums = F.adaptive_avg_pool2d(sums, (rows, columns))
        measured = sums[:, 1:]
        disparity = surfaces.filled(sums, self.pixels.bit_length()).clamp(1 / _FAR, 1 / _NEAR)

        rays = surfaces.rays_through(sums, camera)
        across, down = _gradients(F.avg_pool2d(_padded(disparity), 3, 1)).chunk(2, 1)
        slopes = torch.cat([camera.fx * across, camera.fy * down], 1)
        # A plane is disparity = a*x + b*y + c, and -(a, b, c) is its normal towards the camera.
        offset = disparity - (slopes * rays[:2]).sum(1, keepdim=True)
        normals = -F.normalize(torch.cat([slopes, offset], 1), dim=1)
        up = surfaces.up_direction(normals, measured)
        level = (rays / disparity * up).sum(1, keepdim=True)
        lowest = level.flatten(1).topk(rows * columns // 100 + 1, largest=False).values[:, -1]
        log_depth = -disparity.log()

        channels = [
            measured,
            (log_depth - math.log(_NEAR)) / math.log(_FAR / _NEAR),
            (level - surfaces.floor_level(lowest)) / _CEILING,
            (1 + (normals * up).sum(1, keepdim=True)) / 2,
            normals[:, 2:].abs(),
            (10 * _gradients(log_depth).square().sum(1, keepdim=True).sqrt()).tanh(),
        ]
        encoded = torch.cat(channels, 1).clamp(0, 1) * (measured.amax((2, 3), keepdim=True) > 0)
        return resize_to(encoded.contiguous(memory_format=torch.channels_last), metres.shape[2:])


def _padded(maps: Tensor) -> Tensor:
    return F.pad(maps, (1, 1, 1, 1), mode="replicate")


def _gradients(values: Tensor) -> Tensor:
    """Return the horizontal and vertical central differences of (B, 1, h, w), as (B, 2, h, w)."""
    values = _padded(values)
    across = values[..., 1:-1, 2:] - values[..., 1:-1, :-2]
    return torch.cat([across, values[..., 2:, 1:-1] - values[..., :-2, 1:-1]], 1) / 2


def _scaled_camera(camera: Intrinsics, down: float, across: float) -> Intrinsics:
    """Return the intrinsics of an image whose height and width are scaled by these factors."""
    cx, cy = (camera.cx + 0.5) * across - 0.5, (camera.cy + 0.5) * down - 0.5
    return Intrinsics(camera.fx * across, camera.fy * down, cx, cy)
