"""The Separation-and-Aggregation Gate, SA-Gate (Chen et al., ECCV 2020)."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.mlp import mlp


@MODELS.register_module()
class SAGate(nn.Module):
    """The Separation-and-Aggregation Gate (SA-Gate) blends the two modalities at each pixel.

    A fuse block: it takes two (B, C, H, W) maps and returns one. Separation adds to each map the
    other one, filtered by channel attention. Aggregation scores the two results at each pixel, and
    blends the original maps by the softmax of the scores.

    Args:
        channels: Width of both inputs and of the output.
        reduction: How many times narrower the channel attention's hidden layer is than an input.
    """

    def __init__(self, channels: int, *, reduction: int = 16) -> None:
        super().__init__()
        hidden = max(channels // reduction, 1)
        self.pass_depth = mlp(2 * channels, hidden, channels).append(nn.Sigmoid())
        self.pass_rgb = mlp(2 * channels, hidden, channels).append(nn.Sigmoid())
        self.score_rgb, self.score_depth = (nn.Linear(2 * channels, 1) for _ in range(2))
        self.share_of_rgb = nn.Sigmoid()  # A softmax of two scores is a sigmoid of their margin.

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        means = [rgb.mean((2, 3)), depth.mean((2, 3))]
        of_rgb = self.pass_rgb(torch.cat(means, 1))  # (B, C)
        of_depth = self.pass_depth(torch.cat(means[::-1], 1))
        # The two scores are linear in rgb + of_depth * depth and depth + of_rgb * rgb. So the
        # channel weights are multiplied into the scores' weights, and neither sum is formed.
        first, second = (self.score_rgb.weight - self.score_depth.weight).chunk(2, 1)
        margin = _dot(first + second * of_rgb, rgb) + _dot(second + first * of_depth, depth)
        share = self.share_of_rgb(margin + self.score_rgb.bias - self.score_depth.bias)
        return torch.addcmul(depth, share, rgb - depth)

    def explained_maps(self) -> dict[str, nn.Module]:
        return {"Share of RGB": self.share_of_rgb}


def _dot(weights: Tensor, maps: Tensor) -> Tensor:
    """Return the (B, 1, H, W) dot products of (B, C) weights with (B, C, H, W) maps."""
    return (weights[:, None] @ maps.flatten(2)).unflatten(2, maps.shape[2:])
