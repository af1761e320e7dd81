"""Fuse blocks without learnt weights (DDNet, Sensors 2024, 24(21), 6914, section 3.3)."""

from mmseg.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class WeightedSum(nn.Module):
    """DDNet's fusion (equation 1): `rgb_weight * rgb + depth_weight * depth`.

    A fuse block: it takes two (B, C, H, W) maps and returns one.

    Args:
        channels: Width of both inputs.
        rgb_weight: The paper's α.
        depth_weight: The paper's β.
    """

    recorded_settings = ("rgb_weight", "depth_weight")

    def __init__(
        self, channels: int, *, rgb_weight: float = 0.5, depth_weight: float = 1.0
    ) -> None:
        super().__init__()
        self.rgb_weight = rgb_weight
        self.depth_weight = depth_weight

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        return self.rgb_weight * rgb + self.depth_weight * depth


@MODELS.register_module()
class ProductFusion(nn.Module):
    """Multiplies the two modalities element by element.

    A fuse block: it takes two (B, C, H, W) maps and returns one.

    Args:
        channels: Width of both inputs.
    """

    recorded_settings = ()  # A checkpoint records just the class, as the block has no tensors.

    def __init__(self, channels: int) -> None:
        super().__init__()

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        return rgb * depth
