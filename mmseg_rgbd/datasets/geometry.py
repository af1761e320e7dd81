"""A depth encoding that describes the scene, not the view: height, slope and edges."""

import math

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ..layers.resize import resize_to

_NEAR, _FAR, _CEILING = 0.3, 12.0, 3.5  # Metres.
# The lowest points are the floor if they lie this far below the camera. If not, the floor is out
# of view, and the camera is taken to be at its usual height (Gupta et al., ECCV 2014).
_LOWEST_CAMERA, _USUAL_CAMERA = 0.9, 1.3


@MODELS.register_module()
class GeometryDepth(nn.Module):
    """Six channels that keep their meaning under a flip or a resize.

    In order: whether depth was measured, log distance, height over the floor, the surface's angle
    to gravity and to the optical axis, and depth edges. Holes are filled from their surroundings,
    and a frame without depth is 0. It is worked out with `pixels` along the diagonal, for a camera
    that sees `field_of_view` degrees along it: by default NYUv2's Kinect.
    """

    def __init__(self, *, field_of_view: float = 75.26, pixels: int = 200) -> None:
        super().__init__()
        self.pixels = pixels
        self.focal = pixels / 2 / math.tan(math.radians(field_of_view) / 2)

    def forward(self, metres: Tensor) -> Tensor:
        scale = self.pixels / math.hypot(*metres.shape[2:])
        rows, columns = (max(round(side * scale), 2) for side in metres.shape[2:])
        size = rows, columns
        valid = (metres > 0).to(metres.dtype)
        # Inverse depth, as it is linear across a plane: averaging it leaves a wall flat.
        sums = F.adaptive_avg_pool2d(torch.cat([valid / metres.clamp(_NEAR, _FAR), valid], 1), size)
        measured, nearness = sums[:, 1:], _filled(sums).clamp(1 / _FAR, 1 / _NEAR)

        y, x = ((torch.arange(n).to(metres) - (n - 1) / 2) / self.focal for n in size)
        rays = torch.stack(torch.broadcast_tensors(x, y[:, None], x.new_ones(())))  # (3, h, w)
        slopes = self.focal * _gradients(F.avg_pool2d(_padded(nearness), 3, 1))
        # A plane is nearness = a*x + b*y + c, and -(a, b, c) is its normal towards the camera.
        offset = nearness - (slopes * rays[:2]).sum(1, keepdim=True)
        normals = -F.normalize(torch.cat([slopes, offset], 1), dim=1)
        up = _up(normals, measured)[..., None, None]
        height = (rays / nearness * up).sum(1, keepdim=True)
        log_depth = -nearness.log()

        channels = [
            measured,
            (log_depth - math.log(_NEAR)) / math.log(_FAR / _NEAR),
            (height - _floor(height)) / _CEILING,
            (1 + (normals * up).sum(1, keepdim=True)) / 2,
            normals[:, 2:].abs(),
            (10 * _gradients(log_depth).square().sum(1, keepdim=True).sqrt()).tanh(),
        ]
        encoded = torch.cat(channels, 1).clamp(0, 1) * (measured.amax((2, 3), keepdim=True) > 0)
        return resize_to(encoded.contiguous(memory_format=torch.channels_last), metres.shape[2:])


def _padded(maps: Tensor) -> Tensor:
    return F.pad(maps, (1, 1, 1, 1), mode="replicate")


def _gradients(values: Tensor) -> Tensor:
    """(B, 1, h, w) to (B, 2, h, w): the change a pixel, across and down."""
    values = _padded(values)
    across = values[..., 1:-1, 2:] - values[..., 1:-1, :-2]
    return torch.cat([across, values[..., 2:, 1:-1] - values[..., :-2, 1:-1]], 1) / 2


def _filled(sums: Tensor) -> Tensor:
    """(B, 2, h, w) weighted values and weights in; values, with holes filled from coarser means."""
    total, weight = sums.chunk(2, 1)
    means = total / weight.clamp_min(1e-9)
    if max(sums.shape[2:]) == 1:
        return means
    coarser = _filled(F.avg_pool2d(sums, 2, ceil_mode=True))
    return torch.where(weight > 0, means, resize_to(coarser, sums.shape[2:]))


def _up(normals: Tensor, weights: Tensor) -> Tensor:
    """(B, 3): the direction most along the level surfaces' normals and across the upright ones'.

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
    return up


def _floor(height: Tensor) -> Tensor:
    lowest = height.flatten(1).kthvalue(height[0].numel() // 100 + 1).values
    return torch.where(lowest < -_LOWEST_CAMERA, lowest, -_USUAL_CAMERA)[:, None, None, None]
