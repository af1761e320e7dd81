"""Fusion by concatenation."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.conv import ConvBNReLU


@MODELS.register_module()
class ConcatFusion(nn.Module):
    """Concatenates the two modalities, and restores the width with a 1x1 Conv-BN-ReLU block.

    A fuse block: it takes two (B, C, H, W) maps and returns one.

    Args:
        channels: Width of both inputs and of the output.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.reduce = ConvBNReLU(2 * channels, channels)

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        return self.reduce(torch.cat([rgb, depth], 1))
