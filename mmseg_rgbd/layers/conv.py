"""Convolution blocks with PyTorch's own initialisation, which mmcv's ConvModule replaces."""

from collections.abc import Sequence
from itertools import pairwise

from torch import nn


class ConvBNReLU(nn.Sequential):
    """Keeps the map's height and width, but for a `stride`."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int = 1,
        *,
        stride: int = 1,
        groups: int = 1,
        bias: bool = False,
    ) -> None:
        super().__init__()
        padding = kernel_size // 2
        self.conv = nn.Conv2d(
            in_channels, out_channels, kernel_size, stride, padding, groups=groups, bias=bias
        )
        self.norm = nn.BatchNorm2d(out_channels)
        self.relu = nn.ReLU(inplace=True)


def conv_stack(widths: Sequence[int]) -> nn.Sequential:
    """3x3 blocks from each width to the next, with biases, as VGG has."""
    return nn.Sequential(*(ConvBNReLU(*pair, 3, bias=True) for pair in pairwise(widths)))


def projection(in_channels: int, out_channels: int) -> nn.Module:
    """A 1x1 block where the widths differ."""
    return nn.Identity() if in_channels == out_channels else ConvBNReLU(in_channels, out_channels)


class SeparableConv(nn.Sequential):
    """Depthwise, then pointwise."""

    def __init__(self, channels: int, kernel_size: int) -> None:
        super().__init__()
        self.depthwise = ConvBNReLU(channels, channels, kernel_size, groups=channels)
        self.pointwise = ConvBNReLU(channels, channels)


class ConvFusionBlock(nn.Sequential):
    """(B, 2C, H, W) to (B, C, H, W) through 1x1, 3x3 and 1x1 convolutions."""

    def __init__(self, channels: int) -> None:
        super().__init__(
            ConvBNReLU(2 * channels, channels),
            ConvBNReLU(channels, channels, 3),
            ConvBNReLU(channels, channels),
        )
