"""Geometry Self-Attention (Yin et al., DFormerv2, CVPR 2025), on (B, h, w, C) tokens."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from timm.layers import DropPath, LayerScale
from torch import Tensor, nn


class Pass(NamedTuple):
    """One round of attention along lines, and how far apart each line's tokens are."""

    transposed: bool
    in_pixels: Tensor  # (length, length)
    in_depth: Tensor  # (lines, 1, length, length)


class Geometry(NamedTuple):
    """What all of a stage's blocks share."""

    cos: Tensor  # (h, w, 1, head width)
    sin: Tensor
    passes: list[Pass]


def stage_geometry(depth: Tensor, head_width: int, *, axial: bool) -> Geometry:
    """`depth` is (B, h, w). Attention is along rows and then columns, or over the whole map."""
    rows, columns = depth.shape[1:]
    depth = depth.to(torch.promote_types(depth.dtype, torch.float32))
    y, x = (torch.arange(n, device=depth.device).to(depth) for n in (rows, columns))
    rates = 1 / 10000 ** torch.linspace(0, 1, head_width // 2, device=depth.device)
    angles = (y[:, None] * columns + x)[..., None, None] * rates  # By place in reading order.
    cos = torch.stack([angles.cos()] * 2, -1).flatten(-2)
    sin = torch.stack([-angles.sin(), angles.sin()], -1).flatten(-2)
    if axial:
        along_rows = Pass(False, _gaps(x), _gaps(depth.flatten(0, 1))[:, None])
        along_columns = Pass(True, _gaps(y), _gaps(depth.mT.flatten(0, 1))[:, None])
        return Geometry(cos, sin, [along_rows, along_columns])
    manhattan = (_gaps(y)[:, None, :, None] + _gaps(x)[None, :, None]).flatten(2).flatten(0, 1)
    return Geometry(cos, sin, [Pass(False, manhattan, _gaps(depth.flatten(1))[:, None])])


def _gaps(values: Tensor) -> Tensor:
    return (values[..., None] - values[..., None, :]).abs()


class Depthwise(nn.Conv2d):
    """On (B, h, w, C)."""

    def __init__(self, channels: int, kernel_size: int) -> None:
        super().__init__(channels, channels, kernel_size, padding=kernel_size // 2, groups=channels)

    def forward(self, tokens: Tensor) -> Tensor:
        return super().forward(tokens.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class GeometryAttention(nn.Module):
    """Attention that fades with distance in pixels and in depth, at another rate in each head."""

    decay: Tensor

    def __init__(self, channels: int, num_heads: int, decay_range: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = (
            nn.Linear(channels, channels) for _ in range(4)
        )
        self.local = Depthwise(channels, 5)
        self.mix = nn.Parameter(torch.ones(2))
        halvings = 2 + decay_range * torch.arange(num_heads) / num_heads
        self.register_buffer("decay", (1 - 2**-halvings).log()[:, None, None], persistent=False)

    def forward(self, tokens: Tensor, geometry: Geometry) -> Tensor:
        heads, value = (len(self.decay), -1), self.value(tokens)
        query = _rotated(self.query(tokens).unflatten(3, heads), geometry)
        key = _rotated(self.key(tokens).unflatten(3, heads), geometry)
        attended = value.unflatten(3, heads)
        for transposed, in_pixels, in_depth in geometry.passes:
            grids = [g.transpose(1, 2) if transposed else g for g in (query, key, attended)]
            q, k, v = (g.reshape(*in_depth.shape[::2], *g.shape[3:]).transpose(1, 2) for g in grids)
            bias = self.decay * torch.addcmul(self.mix[0] * in_pixels, self.mix[1], in_depth)
            attended = F.scaled_dot_product_attention(q, k, v, attn_mask=bias)
            attended = attended.transpose(1, 2).reshape(grids[0].shape)
            attended = attended.transpose(1, 2) if transposed else attended
        return self.output(attended.flatten(3) + self.local(value))


def _rotated(heads: Tensor, geometry: Geometry) -> Tensor:
    """Rotary positions: each pair of channels turns by its token's angle."""
    swapped = torch.stack([heads[..., 1::2], heads[..., ::2]], -1).flatten(-2)
    return torch.addcmul(heads * geometry.cos, swapped, geometry.sin)


class GeometryBlock(nn.Module):
    def __init__(
        self,
        channels: int,
        *,
        num_heads: int,
        decay_range: int,
        mlp_ratio: int,
        layer_scale: bool,
        drop_path: float,
    ) -> None:
        super().__init__()
        self.position = Depthwise(channels, 3)
        self.norm1, self.norm2 = (nn.LayerNorm(channels, 1e-6) for _ in range(2))
        self.attention = GeometryAttention(channels, num_heads, decay_range)
        self.widen = nn.Linear(channels, mlp_ratio * channels)
        self.local = Depthwise(mlp_ratio * channels, 3)
        self.narrow = nn.Linear(mlp_ratio * channels, channels)
        self.scale1, self.scale2 = (
            LayerScale(channels, 1e-6) if layer_scale else nn.Identity() for _ in range(2)
        )
        self.drop_path = DropPath(drop_path)

    def forward(self, tokens: Tensor, geometry: Geometry) -> Tensor:
        tokens = tokens + self.position(tokens)
        tokens = tokens + self.drop_path(self.scale1(self.attention(self.norm1(tokens), geometry)))
        wide = F.gelu(self.widen(self.norm2(tokens)))
        return tokens + self.drop_path(self.scale2(self.narrow(wide + self.local(wide))))
