"""Computes the MLP of PVT v2 and MiT in slices of its hidden channels, which is faster on CPUs."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# The C allocator gives larger tensors back to the system, and each new one then costs page faults.
_VALUES_AT_ONCE = 1_300_000
_MIN_CHANNELS = 64


class SlicedMLP(nn.Module):
    """Runs timm's MlpWithDepthwiseConv at inference, one slice of hidden channels at a time.

    The hidden channels are independent until the last linear layer sums them, so the output is the
    same. On a GPU and under torch.compile, the MLP runs whole.

    Args:
        mlp: The MlpWithDepthwiseConv to wrap.
    """

    def __init__(self, mlp: Any) -> None:
        super().__init__()
        self.whole = mlp

    def forward(self, tokens: Tensor, size: Sequence[int]) -> Tensor:
        """Transform (B, H * W, C) tokens, given `size` as (H, W)."""
        mlp = self.whole
        if torch.compiler.is_compiling() or not tokens.is_cpu:
            return mlp(tokens, size)
        channels_that_fit = _VALUES_AT_ONCE // tokens.shape[:2].numel()
        step = max(channels_that_fit // _MIN_CHANNELS, 1) * _MIN_CHANNELS
        total = mlp.fc2.bias
        for start in range(0, mlp.fc1.out_features, step):
            part = slice(start, start + step)
            hidden = mlp.relu(F.linear(tokens, mlp.fc1.weight[part], mlp.fc1.bias[part]))
            maps, kernels = hidden.unflatten(1, size).permute(0, 3, 1, 2), mlp.dwconv.weight[part]
            maps = F.conv2d(maps, kernels, mlp.dwconv.bias[part], padding=1, groups=len(kernels))
            hidden = mlp.act(maps.flatten(2).mT)
            total = F.linear(hidden, mlp.fc2.weight[:, part].contiguous()).add_(total)
        return total
