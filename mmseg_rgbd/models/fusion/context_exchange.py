"""CMX's Feature Fusion Module, FFM (Zhang et al., T-ITS 2023)."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.full_precision import full_precision


class ExchangePath(nn.Module):
    """One modality's path through the FFM's cross-attention, on (B, N, C) tokens.

    Args:
        channels: Width of the tokens.
        num_heads: Number of attention heads.
    """

    def __init__(self, channels: int, num_heads: int) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.expand = nn.Linear(channels, 2 * channels)
        self.key_value = nn.Linear(channels, 2 * channels, bias=False)
        self.output = nn.Linear(2 * channels, channels)
        self.norm = nn.LayerNorm(channels)

    def compute_context(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (B, N, 2C) expanded tokens, and the context matrices for the other path.

        The context is the softmax of the keys' product with the values, (B, heads, d, d).
        """
        expanded = self.expand(tokens).relu()
        key, value = map(self._split_heads, self.key_value(expanded.chunk(2, -1)[1]).chunk(2, -1))
        with full_precision(tokens):  # A sum over all pixels overflows float16.
            precision = self.norm.weight.dtype
            context = key.mT.to(precision) @ value.to(precision) * key.shape[-1] ** -0.5
        return expanded, context.softmax(-2)

    def forward(self, tokens: Tensor, expanded: Tensor, context: Tensor) -> Tensor:
        """Update the tokens from their own expansion and the other modality's context."""
        residual, query = expanded.chunk(2, -1)
        attended = (self._split_heads(query) @ context).transpose(1, 2).flatten(2)
        return self.norm(tokens + self.output(torch.cat([residual, attended], -1)))

    def _split_heads(self, tokens: Tensor) -> Tensor:
        return tokens.unflatten(2, (self.num_heads, -1)).transpose(1, 2)


@MODELS.register_module()
class ContextExchange(nn.Module):
    """CMX's Feature Fusion Module (FFM) exchanges global context between the modalities.

    A fuse block: it takes two (B, C, H, W) maps and returns one. Each map queries the other's
    context matrices, at a cost that is linear in the pixels, and convolutions then merge the two.

    Args:
        channels: Width of both inputs and of the output.
        num_heads: Number of attention heads. It must divide `channels`.
    """

    recorded_settings = ("num_heads",)

    def __init__(self, channels: int, *, num_heads: int = 1) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.rgb, self.depth = (ExchangePath(channels, num_heads) for _ in range(2))
        self.shortcut = nn.Conv2d(2 * channels, channels, 1, bias=False)
        self.merge = nn.Sequential(
            nn.Conv2d(2 * channels, channels, 1),
            nn.Conv2d(channels, channels, 3, padding=1, groups=channels),
            nn.ReLU(inplace=True),
            nn.Conv2d(channels, channels, 1),
            nn.BatchNorm2d(channels),
        )
        self.norm = nn.BatchNorm2d(channels)

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        size = rgb.shape[2:]
        rgb, depth = rgb.flatten(2).mT, depth.flatten(2).mT
        rgb_wide, rgb_context = self.rgb.compute_context(rgb)
        depth_wide, depth_context = self.depth.compute_context(depth)
        paths = [self.rgb(rgb, rgb_wide, depth_context), self.depth(depth, depth_wide, rgb_context)]
        both = torch.cat(paths, -1).unflatten(1, size).permute(0, 3, 1, 2)
        return self.norm(self.shortcut(both) + self.merge(both))
