"""Residual blocks that let each token of a (B, h, w, C) grid see others."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...layers.full_precision import full_precision
from .nearness import nearness_factors

_HEAD_WIDTH = 32


class LocalContext(nn.Module):
    """A residual MLP that reads each token, its 5x5 neighbourhood and the mean of all tokens.

    Args:
        channels: Width of the (B, h, w, C) tokens.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        # Two 3x3 convolutions replace one 5x5, for which oneDNN has no fast depthwise gradient.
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
    """Residual self-attention that favours the tokens that are near in the image and in depth.

    It takes (B, h, w, C) tokens and their (B, h, w, P) positions, and biases the attention by minus
    half their squared distance. Each head learns a scale for each coordinate, so one may follow a
    level surface while another keeps to one object. Keys and values are sampled at stride 2, which
    takes a quarter of the work.

    Args:
        channels: Width of the tokens.
        coordinates: Number of coordinates in a position, P.
        num_heads: Number of attention heads.
    """

    def __init__(self, channels: int, *, coordinates: int, num_heads: int) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.key_width = max(_HEAD_WIDTH - coordinates - 1, 8)  # Before positions are appended.
        self.norm = nn.LayerNorm(channels)
        self.project = nn.Linear(channels, num_heads * (3 * self.key_width + coordinates + 1))
        self.output = nn.Linear(num_heads * (self.key_width + coordinates + 1), channels)
        # At the start, the first head sees the whole frame and the last only a few tokens.
        log_scales = torch.linspace(0, 2, num_heads)
        self.log_scale = nn.Parameter(log_scales[:, None].repeat(1, coordinates))

    def forward(self, tokens: Tensor, positions: Tensor) -> Tensor:
        heads = self.project(self.norm(tokens)).flatten(1, 2).unflatten(2, (self.num_heads, -1))
        # Squared distances are too large for half precision.
        with full_precision(tokens):
            heads = heads.transpose(1, 2).to(self.log_scale.dtype)  # (B, heads, N, width)
            query, key, value = heads.tensor_split([self.key_width, 2 * self.key_width], -1)
            points = positions.flatten(1, 2)[:, None] * self.log_scale.exp()[:, None]
            query_position, key_position = nearness_factors(points, points, -1)
            query = torch.cat([query * self.key_width**-0.5, query_position], -1)
            key = torch.cat([key, key_position], -1)
            key, value = (
                part.unflatten(2, tokens.shape[1:3])[:, :, ::2, ::2].flatten(2, 3)
                for part in (key, value)
            )
            attended = F.scaled_dot_product_attention(query, key, value, scale=1)
        return tokens + self.output(attended.transpose(1, 2).reshape(*tokens.shape[:3], -1))
