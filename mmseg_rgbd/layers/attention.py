"""Cross-attention between feature maps."""

import torch.nn.functional as F
from torch import Tensor, nn


class PooledCrossAttention(nn.Module):
    """Multi-head cross-attention in which every pixel of a target attends to a pooled source.

    It takes two (B, C, H, W) maps and returns one of the target's shape. SPGNet uses it as CCM's CA
    (equations 17 to 19) and as DEF's SGCA (equations 31 and 32).

    Args:
        channels: Width of the target, the source and the output.
        num_heads: Number of attention heads, the paper's N.
        head_dim: Width of each head's queries, keys and values, the paper's d.
        pool_ratio: Kernel size and stride with which the source is average-pooled before it gives
            the keys and values, the paper's r.
    """

    recorded_settings = ("num_heads", "pool_ratio")

    def __init__(self, channels: int, *, num_heads: int, head_dim: int, pool_ratio: int) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.pool_ratio = pool_ratio
        width = num_heads * head_dim
        self.query = nn.Conv2d(channels, width, 1, bias=False)
        self.key = nn.Conv2d(channels, width, 1, bias=False)
        self.value = nn.Conv2d(channels, width, 1, bias=False)
        self.output = nn.Conv2d(width, channels, 1)

    def forward(self, target: Tensor, source: Tensor) -> Tensor:
        # A map smaller than the ratio is pooled to one row or column, so that it is never empty.
        height, width = source.shape[2:]
        pooled = F.avg_pool2d(source, (min(self.pool_ratio, height), min(self.pool_ratio, width)))
        attended = F.scaled_dot_product_attention(
            self._split_heads(self.query(target)),
            self._split_heads(self.key(pooled)),
            self._split_heads(self.value(pooled)),
        )
        # (B, N, HW, d) -> (B, H, W, Nd) -> (B, Nd, H, W)
        merged = attended.transpose(1, 2).reshape(target.shape[0], *target.shape[2:], -1)
        return self.output(merged.permute(0, 3, 1, 2))

    def _split_heads(self, maps: Tensor) -> Tensor:
        """Reshape (B, Nd, H, W) to (B, N, HW, d), with d contiguous as the fused kernels need."""
        tokens = maps.flatten(2).transpose(1, 2).contiguous()
        return tokens.unflatten(2, (self.num_heads, -1)).transpose(1, 2)
