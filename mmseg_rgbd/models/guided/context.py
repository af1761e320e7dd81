"""Residual blocks that let each token of a (B, h, w, C) grid see others."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...layers.full_precision import full_precision
from .nearness import nearness_factors

_HEAD_WIDTH = 32


class LocalContext(nn.Module):
    """Its 5x5 neighbours and the whole scene's mean, through an MLP."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        # Not one 5x5: oneDNN's fast depthwise gradient stops at 3x3.
        self.neighbours = nn.Sequential(
            *(nn.Conv2d(channels, channels, 3, padding=1, groups=channels) for _ in range(2))
        )
        self.scene = nn.Linear(channels, channels)
        self.mlp = nn.Sequential(
            nn.LayerNorm(channels),
            nn.Linear(channels, 2 * channels),
            nn.GELU(),
            nn.Linear(2 * channels, channels),
        )

    def forward(self, tokens: Tensor) -> Tensor:
        near = self.neighbours(tokens.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return tokens + self.mlp(tokens + near + self.scene(tokens.mean((1, 2), keepdim=True)))


class ProximityAttention(nn.Module):
    """Attention biased by minus the squared distance between the tokens' (B, h, w, P) `places`.

    Each head learns how much each coordinate counts, so one may follow a level surface and
    another keep to one object. Every second row and column is attended to, for a quarter of the
    work.
    """

    def __init__(self, channels: int, *, coordinates: int, num_heads: int) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.content = max(_HEAD_WIDTH - coordinates - 1, 8)
        self.norm = nn.LayerNorm(channels)
        self.project = nn.Linear(channels, num_heads * (3 * self.content + coordinates + 1))
        self.output = nn.Linear(num_heads * (self.content + coordinates + 1), channels)
        # The heads start with reaches from the whole frame to a few tokens.
        self.log_scale = nn.Parameter(
            torch.linspace(0, 2, num_heads)[:, None].repeat(1, coordinates)
        )

    def forward(self, tokens: Tensor, places: Tensor) -> Tensor:
        heads = self.project(self.norm(tokens)).flatten(1, 2).unflatten(2, (self.num_heads, -1))
        # Squared distances are too large for half precision.
        with full_precision(tokens):
            heads = heads.transpose(1, 2).to(self.log_scale.dtype)  # (B, heads, N, width)
            query, key, value = heads.tensor_split([self.content, 2 * self.content], -1)
            points = places.flatten(1, 2)[:, None] * self.log_scale.exp()[:, None]
            query_place, key_place = nearness_factors(points, points, -1)
            query = torch.cat([query * self.content**-0.5, query_place], -1)
            key = torch.cat([key, key_place], -1)
            key, value = (
                part.unflatten(2, tokens.shape[1:3])[:, :, ::2, ::2].flatten(2, 3)
                for part in (key, value)
            )
            attended = F.scaled_dot_product_attention(query, key, value, scale=1)
        return tokens + self.output(attended.transpose(1, 2).reshape(*tokens.shape[:3], -1))
