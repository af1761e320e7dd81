"""CMX's Cross-Modal Feature Rectification Module, CM-FRM (Zhang et al., T-ITS 2023)."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.mlp import mlp


@MODELS.register_module()
class FeatureRectification(nn.Module):
    """CMX's Feature Rectification Module (FRM) adds a weighted copy of each modality to the other.

    A correct block: it takes two (B, C, H, W) maps and returns two. The weight is the mean of a
    channel-wise and a spatial attention, both computed from the two maps.

    Args:
        channels: Width of both inputs and both outputs.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.by_channel = mlp(4 * channels, 4 * channels, 2 * channels).append(nn.Sigmoid())
        self.by_pixel = nn.Sequential(
            nn.Conv2d(2 * channels, channels, 1), nn.ReLU(inplace=True), nn.Conv2d(channels, 2, 1)
        )
        self.into_depth, self.into_rgb = nn.Sigmoid(), nn.Sigmoid()

    def forward(self, rgb: Tensor, depth: Tensor) -> tuple[Tensor, Tensor]:
        both = torch.cat([rgb, depth], 1)
        pooled = torch.cat([both.mean((2, 3)), both.amax((2, 3))], 1)
        rgb_channels, depth_channels = self.by_channel(pooled)[..., None, None].chunk(2, 1)
        rgb_pixels, depth_pixels = self.by_pixel(both).chunk(2, 1)
        return (
            rgb.addcmul(depth, depth_channels + self.into_rgb(depth_pixels), value=0.5),
            depth.addcmul(rgb, rgb_channels + self.into_depth(rgb_pixels), value=0.5),
        )

    def explained_maps(self) -> dict[str, nn.Module]:
        return {"Gate into RGB": self.into_rgb, "Gate into depth": self.into_depth}
