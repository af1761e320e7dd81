"""Residual blocks whose 3x3 convolutions are split into 3x1 and 1x3."""

from typing import Any

from timm.layers import EcaModule
from torch import Tensor, nn

_DOWN, _ACROSS = (3, 1), (1, 3)
_EPSILON = 1e-3


class FactorisedBlock(nn.Module):
    """ERFNet's Non-Bottleneck-1D (Romera et al., T-ITS 2018), with a timm ResNet block's call."""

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

        def pair(arriving: int, stride: int) -> list[nn.Module]:
            return [
                nn.Conv2d(arriving, channels, _DOWN, (stride, 1), padding=(1, 0)),
                nn.ReLU(inplace=True),
                nn.Conv2d(channels, channels, _ACROSS, (1, stride), padding=(0, 1)),
                nn.BatchNorm2d(channels, _EPSILON),
            ]

        self.body = nn.Sequential(
            *pair(in_channels, stride), nn.ReLU(inplace=True), *pair(channels, 1)
        )
        self.downsample = downsample or nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        return (self.body(maps) + self.downsample(maps)).relu_()


class LightResidualBlock(nn.Module):
    """SGACNet's decoder unit (Zhang et al., IEEE Sensors Journal 2023): two depthwise branches at
    half the width, each with channel attention in its middle.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // 2

        def depthwise(kernel: tuple[int, int]) -> nn.Module:
            padding = kernel[0] // 2, kernel[1] // 2
            conv = nn.Conv2d(half, half, kernel, padding=padding, groups=half, bias=False)
            return nn.Sequential(conv, *_activation(half))

        self.narrow = nn.Sequential(
            *_activation(channels), nn.Conv2d(channels, half, 1, bias=False), *_activation(half)
        )
        self.branches = nn.ModuleList(
            nn.Sequential(
                *map(depthwise, (_DOWN, _ACROSS)),
                EcaModule(kernel_size=9),
                *map(depthwise, (_ACROSS, _DOWN)),
            )
            for _ in range(2)
        )
        self.widen = nn.Sequential(*_activation(half), nn.Conv2d(half, channels, 1, bias=False))

    def forward(self, maps: Tensor) -> Tensor:
        narrow = self.narrow(maps)
        maps = maps + self.widen(self.branches[0](narrow) + self.branches[1](narrow))
        # The even channels, then the odd ones.
        return maps.movedim(1, -1).unflatten(3, (-1, 2)).mT.flatten(3).movedim(-1, 1)


def _activation(channels: int) -> list[nn.Module]:
    return [nn.BatchNorm2d(channels, _EPSILON), nn.PReLU(channels)]
