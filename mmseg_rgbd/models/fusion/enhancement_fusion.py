"""SPGNet's Dual-branch Enhancement Fusion Module (doi 10.3390/jimaging12080394, section 3.3)."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.attention import PooledCrossAttention
from ...layers.conv import ConvBNReLU, ConvFusionBlock, SeparableConv


class Enhancement(nn.Module):
    """Equation 27: local context at two kernel sizes, added to a (B, C, H, W) map."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.project = ConvBNReLU(channels, channels)
        self.small = SeparableConv(channels, 3)
        self.large = SeparableConv(channels, 5)
        self.merge = ConvFusionBlock(channels)

    def forward(self, features: Tensor) -> Tensor:
        projected = self.project(features)
        return self.merge(torch.cat([self.small(projected), self.large(projected)], 1)) + features


class GuidedBranch(nn.Module):
    """Equations 28 and 30 to 33 for one modality, guided by the shared map M."""

    def __init__(self, channels: int, *, num_heads: int, head_dim: int, pool_ratio: int) -> None:
        super().__init__()
        self.enhance = Enhancement(channels)
        self.project = ConvBNReLU(channels, channels, 3)
        self.attention = PooledCrossAttention(
            channels, num_heads=num_heads, head_dim=head_dim, pool_ratio=pool_ratio
        )

    def forward(self, features: Tensor, shared: Tensor) -> Tensor:
        query = self.project(self.enhance(features))
        return self.attention(query, shared) + query + features


@MODELS.register_module()
class DEF(nn.Module):
    """A *fuse* block: two (B, C, H, W) maps in, one out."""

    def __init__(
        self, channels: int, *, num_heads: int = 1, head_dim: int = 16, pool_ratio: int = 1
    ) -> None:
        super().__init__()
        attention = {"num_heads": num_heads, "head_dim": head_dim, "pool_ratio": pool_ratio}
        self.share = ConvFusionBlock(channels)
        self.project_shared = ConvBNReLU(channels, channels, 3)
        self.rgb = GuidedBranch(channels, **attention)
        self.depth = GuidedBranch(channels, **attention)
        self.final = ConvFusionBlock(channels)

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        shared = self.project_shared(self.share(torch.cat([rgb, depth], 1)))  # Equations 29, 30.
        branches = [self.rgb(rgb, shared), self.depth(depth, shared)]
        return self.final(torch.cat(branches, 1))  # Equation 34.
