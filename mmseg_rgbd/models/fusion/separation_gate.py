"""The Separation-and-Aggregation Gate (Chen et al., ECCV 2020)."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class SAGate(nn.Module):
    """A *fuse* block: at each pixel, a blend of the two (B, C, H, W) maps."""

    def __init__(self, channels: int, *, reduction: int = 16) -> None:
        super().__init__()
        hidden = max(channels // reduction, 1)
        self.pass_depth, self.pass_rgb = (
            nn.Sequential(
                nn.Linear(2 * channels, hidden),
                nn.ReLU(),
                nn.Linear(hidden, channels),
                nn.Sigmoid(),
            )
            for _ in range(2)
        )
        self.score_rgb, self.score_depth = (nn.Linear(2 * channels, 1) for _ in range(2))
        self.share_of_rgb = nn.Sigmoid()  # The softmax of two scores.

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        means = [rgb.mean((2, 3)), depth.mean((2, 3))]
        of_rgb = self.pass_rgb(torch.cat(means, 1))  # (B, C)
        of_depth = self.pass_depth(torch.cat(means[::-1], 1))
        # The scores read rgb + of_depth * depth and depth + of_rgb * rgb. They are linear, so the
        # channel weights can go into their own, and neither map need be formed.
        first, second = (self.score_rgb.weight - self.score_depth.weight).chunk(2, 1)
        lead = _dot(first + second * of_rgb, rgb) + _dot(second + first * of_depth, depth)
        share = self.share_of_rgb(lead + self.score_rgb.bias - self.score_depth.bias)
        return torch.addcmul(depth, share, rgb - depth)

    def explained_maps(self) -> dict[str, nn.Module]:
        return {"Share of RGB": self.share_of_rgb}


def _dot(weights: Tensor, maps: Tensor) -> Tensor:
    """(B, C) and (B, C, H, W) to (B, 1, H, W)."""
    return (weights[:, None] @ maps.flatten(2)).unflatten(2, maps.shape[2:])
