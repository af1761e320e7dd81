"""Depth encodings: (B, 1, H, W) metres, 0 where missing, to (B, D, H, W) values in [0, 1]."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn


class DepthEncoding(nn.Module):
    """Our depth encodings derive from this class, which marks them as deterministic."""

    is_deterministic = True


@MODELS.register_module()
class MinMaxDepth(DepthEncoding):
    """Scales each frame so that its nearest reading is 0 and its farthest 1, in 8-bit steps.

    Holes are 0, and so is a frame in which all readings are equal.
    """

    def forward(self, metres: Tensor) -> Tensor:
        far = metres.amax((2, 3), keepdim=True)
        near = torch.where(metres > 0, metres, far).amin((2, 3), keepdim=True)
        levels = (metres - near).clamp_min(0) * (255 / (far - near).clamp_min(1e-6))
        return levels.round() / 255


@MODELS.register_module()
class MetricDepth(DepthEncoding):
    """Divides depth by a fixed distance, which preserves the scene's true scale. Holes are 0.

    Args:
        max_depth: The distance in metres that is encoded as 1. Greater distances are clipped to it.
    """

    def __init__(self, *, max_depth: float = 10.0) -> None:
        super().__init__()
        self.max_depth = max_depth

    def forward(self, metres: Tensor) -> Tensor:
        return (metres / self.max_depth).clamp_max(1)


@MODELS.register_module()
class BlankDepth(DepthEncoding):
    """Replaces depth with zeros, which turns any model into its own RGB-only baseline."""

    def forward(self, metres: Tensor) -> Tensor:
        return torch.zeros_like(metres)


@MODELS.register_module()
class AlreadyEncoded(DepthEncoding):
    """Passes on files that already hold a picture, such as 8-bit depth, HHA or a thermal image.

    When the data set finds this encoding in its pipeline, it scales the files' values to the range
    from 0 to 1 instead of reading them as distances.

    Args:
        channels: The number of channels in the picture.
    """

    def __init__(self, *, channels: int = 1) -> None:
        super().__init__()
        self.channels = channels

    def forward(self, picture: Tensor) -> Tensor:
        return picture
