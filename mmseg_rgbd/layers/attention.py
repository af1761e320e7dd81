"""Cross-attention between feature maps."""

import torch.nn.functional as F
from torch import Tensor, nn


class PooledCrossAttention(nn.Module):
    """Every pixel of `target` attends to an average-pooled `source`; both are (B, C, H, W)."""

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
        # A map smaller than the ratio pools to one row or column, not to none.
        height, width = source.shape[2:]
        pooled = F.avg_pool2d(source, (min(self.pool_ratio, height), min(self.pool_ratio, width)))
        attended = F.scaled_dot_product_attention(
            self._heads(self.query(target)),
            self._heads(self.key(pooled)),
            self._heads(self.value(pooled)),
        )
        # (B, N, HW, d) -> (B, H, W, Nd) -> (B, Nd, H, W)
        merged = attended.transpose(1, 2).reshape(target.shape[0], *target.shape[2:], -1)
        return self.output(merged.permute(0, 3, 1, 2))

    def _heads(self, maps: Tensor) -> Tensor:
        """(B, Nd, H, W) to (B, N, HW, d), with d dense, as the fused kernels need."""
        tokens = maps.flatten(2).transpose(1, 2).contiguous()
        return tokens.unflatten(2, (self.num_heads, -1)).transpose(1, 2)
