"""Convolution blocks with PyTorch's own initialisation, which mmcv's ConvModule replaces."""

from collections.abc import Sequence
from itertools import pairwise

from torch import nn


class ConvBNReLU(nn.Sequential):
    """A convolution, batch norm and ReLU, padded so that only the stride changes the size.

    Args:
        in_channels: Width of the input.
        out_channels: Width of the output.
        kernel_size: Side of the kernel, an odd number.
        stride: Stride of the convolution.
        groups: Number of channel groups. Give `in_channels` for a depthwise convolution.
        bias: Whether the convolution has a bias.
    """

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
    """Return a chain of 3x3 Conv-BN-ReLU blocks with biases, as in a stage of VGG.

    Args:
        widths: The input's width, followed by each block's output width.
    """
    return nn.Sequential(*(ConvBNReLU(*pair, 3, bias=True) for pair in pairwise(widths)))


def projection(in_channels: int, out_channels: int) -> nn.Module:
    """Return a 1x1 Conv-BN-ReLU block, or the identity if the two widths are equal.

    Args:
        in_channels: Width of the input.
        out_channels: Width of the output.
    """
    return nn.Identity() if in_channels == out_channels else ConvBNReLU(in_channels, out_channels)


class SeparableConv(nn.Sequential):
    """A depthwise separable convolution, with batch norm and ReLU after each of its two steps.

    Args:
        channels: Width of the input and the output.
        kernel_size: Side of the depthwise kernel.
    """

    def __init__(self, channels: int, kernel_size: int) -> None:
        super().__init__()
        self.depthwise = ConvBNReLU(channels, channels, kernel_size, groups=channels)
        self.pointwise = ConvBNReLU(channels, channels)


class ConvFusionBlock(nn.Sequential):
    """SPGNet's convolutional fusion block (Table 1) halves the width of two concatenated maps.

    It turns (B, 2C, H, W) into (B, C, H, W) through 1x1, 3x3 and 1x1 Conv-BN-ReLU blocks.

    Args:
        channels: Width of the output, C.
    """

    def __init__(self, channels: int) -> None:
        super().__init__(
            ConvBNReLU(2 * channels, channels),
            ConvBNReLU(channels, channels, 3),
            ConvBNReLU(channels, channels),
        )
