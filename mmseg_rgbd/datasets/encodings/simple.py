"""Depth encodings: (B, 1, H, W) metres, 0 where missing, to (B, D, H, W) values in [0, 1]."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn


class DepthEncoding(nn.Module):
    """The base of our encodings, none of which draws random numbers."""

    is_deterministic = True


@MODELS.register_module()
class MinMaxDepth(DepthEncoding):
    """An 8-bit picture of each frame, over 255: the nearest reading is 0, the farthest 1.

    Holes, and a frame of one distance, are 0.
    """

    def forward(self, metres: Tensor) -> Tensor:
        far = metres.amax((2, 3), keepdim=True)
        near = torch.where(metres > 0, metres, far).amin((2, 3), keepdim=True)
        levels = (metres - near).clamp_min(0) * (255 / (far - near).clamp_min(1e-6))
        return levels.round() / 255


@MODELS.register_module()
class MetricDepth(DepthEncoding):
    """Distance as a share of `max_depth` metres, so that true size survives. Holes are 0."""

    def __init__(self, *, max_depth: float = 10.0) -> None:
        super().__init__()
        self.max_depth = max_depth

    def forward(self, metres: Tensor) -> Tensor:
        return (metres / self.max_depth).clamp_max(1)


@MODELS.register_module()
class BlankDepth(DepthEncoding):
    """Zeros, which make any model its own RGB-only twin."""

    def forward(self, metres: Tensor) -> Tensor:
        return torch.zeros_like(metres)


@MODELS.register_module()
class AlreadyEncoded(DepthEncoding):
    """For files that hold a picture of so many `channels`: 8-bit depth, HHA, or a thermal image.

    The data set sees it in the pipeline, and reads them as shares of their type's range.
    """

    def __init__(self, *, channels: int = 1) -> None:
        super().__init__()
        self.channels = channels

    def forward(self, picture: Tensor) -> Tensor:
        return picture
