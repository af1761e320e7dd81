"""SPGNet's Dual-branch Enhancement Fusion Module (doi 10.3390/jimaging12080394, section 3.3)."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.attention import PooledCrossAttention
from ...layers.conv import ConvBNReLU, ConvFusionBlock, SeparableConv


class Enhancement(nn.Module):
    """DEF's feature enhancement unit adds local context to a (B, C, H, W) map (equation 27).

    The context comes from a 3x3 and a 5x5 depthwise separable convolution.

    Args:
        channels: Width of the input and the output, the paper's C.
    """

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
    """One modality's branch of DEF enhances its map and attends to the shared map M.

    It computes equations 28 and 30 to 33. The attention is the paper's shared-guided
    cross-attention (SGCA).

    Args:
        channels: Width of the inputs and the output, the paper's C.
        num_heads: Number of attention heads, the paper's N_i.
        head_dim: Width of each head, the paper's d.
        pool_ratio: Stride at which M is pooled for the keys and values, the paper's r'_i.
    """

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
    """SPGNet's Dual-branch Enhancement Fusion Module (DEF) fuses the modalities by attention.

    A fuse block: it takes two (B, C, H, W) maps and returns one (equations 27 to 34). Each modality
    is enhanced on its own (equation 28), and then attends to a shared map M that is made from both
    (equations 29 to 32). A convolutional block merges the two results (equation 34).

    Args:
        channels: Width of both inputs and of the output, the paper's C_i.
        num_heads: Number of attention heads, the paper's N_i. Table 1 gives 1, 2, 4 and 4 for the
            four scales.
        head_dim: Width of each head's queries, keys and values, the paper's d.
        pool_ratio: Stride at which M is average-pooled for the keys and values, the paper's r'_i
            (equations 31 and 32). Table 1 gives 8, 4, 2 and 1.
    """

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
