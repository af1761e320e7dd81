"""Geometry Self-Attention (Yin et al., DFormerv2, CVPR 2025), on (B, h, w, C) tokens."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from timm.layers import DropPath, LayerScale
from torch import Tensor, nn


class AttentionPass(NamedTuple):
    """Holds the distances for one pass of attention along rows, columns or the flattened map.

    Args:
        transposed: True if the pass runs along columns.
        in_pixels: The (length, length) Manhattan distances between the tokens of a line.
        in_depth: Their (lines, 1, length, length) absolute differences in depth, for every line in
            the batch.
    """

    transposed: bool
    in_pixels: Tensor
    in_depth: Tensor


class Geometry(NamedTuple):
    """Holds the geometry prior and the rotary position encoding that a stage's blocks share.

    Args:
        cos: Cosines of the rotary angles, (h, w, 1, head width).
        sin: Their sines, negated for the first channel of each pair.
        passes: The passes of attention, in order.
    """

    cos: Tensor
    sin: Tensor
    passes: list[AttentionPass]


def stage_geometry(depth: Tensor, head_width: int, *, axial: bool) -> Geometry:
    """Return the geometry prior and the rotary position encoding for one stage.

    Args:
        depth: The (B, h, w) depth at the stage's size.
        head_width: Number of channels in each attention head.
        axial: Whether attention runs along rows and then columns, and not over the whole map.
    """
    rows, columns = depth.shape[1:]
    depth = depth.to(torch.promote_types(depth.dtype, torch.float32))
    y, x = (torch.arange(n, device=depth.device).to(depth) for n in (rows, columns))
    rates = 1 / 10000 ** torch.linspace(0, 1, head_width // 2, device=depth.device)
    angles = (y[:, None] * columns + x)[..., None, None] * rates  # By row-major index.
    cos = torch.stack([angles.cos()] * 2, -1).flatten(-2)
    sin = torch.stack([-angles.sin(), angles.sin()], -1).flatten(-2)
    if axial:
        along_rows = AttentionPass(False, _distances(x), _distances(depth.flatten(0, 1))[:, None])
        along_columns = AttentionPass(
            True, _distances(y), _distances(depth.mT.flatten(0, 1))[:, None]
        )
        return Geometry(cos, sin, [along_rows, along_columns])
    manhattan = _distances(y)[:, None, :, None] + _distances(x)[None, :, None]  # (h, w, h, w)
    in_pixels, in_depth = manhattan.flatten(2).flatten(0, 1), _distances(depth.flatten(1))[:, None]
    return Geometry(cos, sin, [AttentionPass(False, in_pixels, in_depth)])


def _distances(values: Tensor) -> Tensor:
    """Return the (..., n, n) absolute differences between all pairs of (..., n) values."""
    return (values[..., None] - values[..., None, :]).abs()


class Depthwise(nn.Conv2d):
    """A depthwise convolution on channels-last (B, h, w, C) tokens.

    Args:
        channels: Width of the tokens.
        kernel_size: Side of the kernel, an odd number.
    """

    def __init__(self, channels: int, kernel_size: int) -> None:
        super().__init__(channels, channels, kernel_size, padding=kernel_size // 2, groups=channels)

    def forward(self, tokens: Tensor) -> Tensor:
        return super().forward(tokens.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class GeometryAttention(nn.Module):
    """Geometry Self-Attention (GSA) decays with the tokens' distance in the image and in depth.

    Two learnt weights mix the two distances, and each head decays at a different rate.

    Args:
        channels: Width of the tokens.
        num_heads: Number of attention heads.
        decay_range: How widely the heads' decay rates differ, as DFormerv2 describes.
    """

    decay: Tensor

    def __init__(self, channels: int, num_heads: int, decay_range: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = (
            nn.Linear(channels, channels) for _ in range(4)
        )
        self.local = Depthwise(channels, 5)
        self.mix = nn.Parameter(torch.ones(2))
        exponents = 2 + decay_range * torch.arange(num_heads) / num_heads
        self.register_buffer("decay", (1 - 2**-exponents).log()[:, None, None], persistent=False)

    def forward(self, tokens: Tensor, geometry: Geometry) -> Tensor:
        heads, value = (len(self.decay), -1), self.value(tokens)
        query = _rotary_encoding(self.query(tokens).unflatten(3, heads), geometry)
        key = _rotary_encoding(self.key(tokens).unflatten(3, heads), geometry)
        attended = value.unflatten(3, heads)
        for transposed, in_pixels, in_depth in geometry.passes:
            grids = [g.transpose(1, 2) if transposed else g for g in (query, key, attended)]
            q, k, v = (g.reshape(*in_depth.shape[::2], *g.shape[3:]).transpose(1, 2) for g in grids)
            bias = self.decay * torch.addcmul(self.mix[0] * in_pixels, self.mix[1], in_depth)
            attended = F.scaled_dot_product_attention(q, k, v, attn_mask=bias)
            attended = attended.transpose(1, 2).reshape(grids[0].shape)
            attended = attended.transpose(1, 2) if transposed else attended
        return self.output(attended.flatten(3) + self.local(value))


def _rotary_encoding(heads: Tensor, geometry: Geometry) -> Tensor:
    """Rotate each pair of channels by its token's angle (rotary position encoding)."""
    swapped = torch.stack([heads[..., 1::2], heads[..., ::2]], -1).flatten(-2)
    return torch.addcmul(heads * geometry.cos, swapped, geometry.sin)


class GeometryBlock(nn.Module):
    """DFormerv2's transformer block applies GSA and a feed-forward network to (B, h, w, C) tokens.

    Args:
        channels: Width of the tokens.
        num_heads: Number of attention heads.
        decay_range: How widely the heads' decay rates differ, as DFormerv2 describes.
        mlp_ratio: How many times wider the feed-forward network's hidden layer is than the tokens.
        layer_scale: Whether LayerScale scales the attention's and that network's outputs.
        drop_path: Stochastic depth rate of the same two outputs.
    """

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
