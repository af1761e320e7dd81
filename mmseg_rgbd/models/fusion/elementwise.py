"""*Fuse* blocks without weights (DDNet, Sensors 2024, 24(21), 6914, section 3.3)."""

from mmseg.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class WeightedSum(nn.Module):
    """Equation 1, with alpha as `rgb_weight` and beta as `depth_weight`."""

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
    """Two (B, C, H, W) maps in, their product out."""

    recorded_settings = ()  # Its type alone, which no tensor reveals.

    def __init__(self, channels: int) -> None:
        super().__init__()

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        return rgb * depth
