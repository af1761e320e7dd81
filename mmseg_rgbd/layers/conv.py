"""Convolution blocks with PyTorch's own initialisation, which mmcv's ConvModule replaces."""

from torch import nn


class ConvBNReLU(nn.Sequential):
    """Keeps the map's height and width."""

    def __init__(
        self, in_channels: int, out_channels: int, kernel_size: int = 1, *, groups: int = 1
    ) -> None:
        super().__init__()
        padding = kernel_size // 2
        self.conv = nn.Conv2d(
            in_channels, out_channels, kernel_size, padding=padding, groups=groups, bias=False
        )
        self.norm = nn.BatchNorm2d(out_channels)
        self.relu = nn.ReLU(inplace=True)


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
