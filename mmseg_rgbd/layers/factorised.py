"""Residual blocks whose 3x3 convolutions are split into 3x1 and 1x3."""

from typing import Any

from timm.layers import EcaModule
from torch import Tensor, nn

_VERTICAL, _HORIZONTAL = (3, 1), (1, 3)
_EPSILON = 1e-3


class FactorisedBlock(nn.Module):
    """ERFNet's Non-Bottleneck-1D block, or NBt1D (Romera et al., T-ITS 2018).

    It is a basic residual block in which each 3x3 convolution becomes a 3x1 and a 1x3 one. Its
    arguments follow timm's ResNet blocks, so that timm can build a ResNet from it.

    Args:
        in_channels: Width of the input.
        channels: Width of the output. None keeps the input's.
        stride: Stride of the first pair of convolutions.
        downsample: The shortcut's projection, needed if the width or the size changes.
        **_: The other options that timm passes to a block. They are ignored.
    """

    expansion = 1

    def __init__(
        self,
        in_channels: int,
        channels: int | None = None,
        stride: int = 1,
        downsample: nn.Module | None = None,
        **_: Any,
    ) -> None:
        super().__init__()
        channels = channels or in_channels

        def conv_pair(width: int, stride: int) -> list[nn.Module]:
            return [
                nn.Conv2d(width, channels, _VERTICAL, (stride, 1), padding=(1, 0)),
                nn.ReLU(inplace=True),
                nn.Conv2d(channels, channels, _HORIZONTAL, (1, stride), padding=(0, 1)),
                nn.BatchNorm2d(channels, _EPSILON),
            ]

        self.body = nn.Sequential(
            *conv_pair(in_channels, stride), nn.ReLU(inplace=True), *conv_pair(channels, 1)
        )
        self.downsample = downsample or nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        return (self.body(maps) + self.downsample(maps)).relu_()


class LightResidualBlock(nn.Module):
    """SGACNet's light residual decoder unit (Zhang et al., IEEE Sensors Journal 2023).

    Two branches of factorised depthwise convolutions run at half the width, each with efficient
    channel attention (ECA) in its middle. A channel shuffle follows the residual sum.

    Args:
        channels: Width of the input and the output, an even number.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // 2

        def depthwise(kernel: tuple[int, int]) -> nn.Module:
            padding = kernel[0] // 2, kernel[1] // 2
            conv = nn.Conv2d(half, half, kernel, padding=padding, groups=half, bias=False)
            return nn.Sequential(conv, *_norm_prelu(half))

        self.narrow = nn.Sequential(
            *_norm_prelu(channels), nn.Conv2d(channels, half, 1, bias=False), *_norm_prelu(half)
        )
        self.branches = nn.ModuleList(
            nn.Sequential(
                *map(depthwise, (_VERTICAL, _HORIZONTAL)),
                EcaModule(kernel_size=9),
                *map(depthwise, (_HORIZONTAL, _VERTICAL)),
            )
            for _ in range(2)
        )
        self.widen = nn.Sequential(*_norm_prelu(half), nn.Conv2d(half, channels, 1, bias=False))

    def forward(self, maps: Tensor) -> Tensor:
        narrow = self.narrow(maps)
        maps = maps + self.widen(self.branches[0](narrow) + self.branches[1](narrow))
        # Shuffle the channels: the even ones come first, then the odd ones.
        return maps.movedim(1, -1).unflatten(3, (-1, 2)).mT.flatten(3).movedim(-1, 1)


def _norm_prelu(channels: int) -> list[nn.Module]:
    return [nn.BatchNorm2d(channels, _EPSILON), nn.PReLU(channels)]
