"""AsymFormer's feature selection and cross-modal attention (Du et al., CVPR Workshops 2024)."""

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.mlp import mlp


class Selection(nn.Module):
    """AsymFormer's Local Attention-Guided Feature Selection (LAFS) weights channels and pixels.

    Args:
        channels: Width of the (B, C, H, W) input and of the output.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.for_pixels = mlp(channels, max(channels // 16, 1), channels, bias=False)
        self.for_channels = mlp(channels, max(channels // 8, 1), channels, bias=False)
        self.gate = nn.Sigmoid()

    def forward(self, maps: Tensor) -> Tensor:
        mean = maps.mean((2, 3))
        probe = self.for_pixels(mean)[:, None] / maps.shape[1] ** 2
        pixels = self.gate((probe @ maps.flatten(2)).unflatten(2, maps.shape[2:]))
        return maps * pixels * self.for_channels(mean).sigmoid()[..., None, None]


@MODELS.register_module()
class SelectiveAttention(nn.Module):
    """AsymFormer's fusion is feature selection (LAFS) followed by cross-modal attention (CMA).

    A fuse block: it takes two maps of one size, and returns one at the depth map's width. Its two
    attention heads compare all pairs of pixels, so it suits strides of 8 and more.

    Args:
        channels: Width of the depth map and of the output.
        rgb_channels: Width of the colour map. None means `channels`.
        dropout: Dropout rate on the attention weights.
    """

    def __init__(
        self, channels: int, *, rgb_channels: int | None = None, dropout: float = 0.2
    ) -> None:
        super().__init__()
        rgb_channels = rgb_channels or channels
        self.dropout = dropout
        self.select = Selection(channels + rgb_channels)
        self.reduce = nn.Sequential(
            nn.Conv2d(channels + rgb_channels, channels, 1, bias=False), nn.BatchNorm2d(channels)
        )
        self.embed_depth, self.embed_rgb = (
            nn.Sequential(nn.BatchNorm2d(width), nn.Conv2d(width, rgb_channels // 4 * 2, 1))
            for width in (channels, rgb_channels)
        )
        values = channels // 4 * 2  # About half the width, shared equally by the two heads.
        self.value = nn.Conv2d(channels, values, 1)
        self.output = nn.Sequential(nn.Conv2d(values, channels, 1), nn.BatchNorm2d(channels))

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        fused = self.reduce(self.select(torch.cat([depth, rgb], 1)))
        # The modalities' channels alternate, so that each head's keys and queries hold both.
        embedded = [self.embed_depth(depth).flatten(2).mT, self.embed_rgb(rgb).flatten(2).mT]
        heads = torch.stack(embedded, -1).flatten(2).unflatten(2, (2, 2, -1)).transpose(1, 2)
        key, query = heads.unbind(3)  # (B, 2, N, d)
        value = self.value(fused).flatten(2).mT.unflatten(2, (2, -1)).transpose(1, 2)
        # The fused kernels, which hold no (N, N) matrix, need values as wide as the keys.
        width = value.shape[-1]
        value = F.pad(value, (0, max(key.shape[-1] - width, 0))).contiguous()
        dropout = self.dropout if self.training else 0.0
        attended = F.scaled_dot_product_attention(query, key, value, dropout_p=dropout)
        merged = attended[..., :width].transpose(1, 2).flatten(2).unflatten(1, fused.shape[2:])
        return fused + self.output(merged.permute(0, 3, 1, 2))

    def explained_maps(self) -> dict[str, nn.Module]:
        return {"Selected pixels": self.select.gate}
