"""Fusion by concatenation."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.conv import ConvBNReLU


@MODELS.register_module()
class ConcatFusion(nn.Module):
    """A *fuse* block: two (B, C, H, W) maps side by side, brought back to C channels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.reduce = ConvBNReLU(2 * channels, channels)

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        return self.reduce(torch.cat([rgb, depth], 1))
