"""ACNet's decoder (Hu et al., ICIP 2019), which is RedNet's (Jiang et al., 2018)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from mmseg.registry import MODELS
from torch import Tensor, nn

from ...interfaces import Pyramid
from ...layers.conv import ConvBNReLU
from .base import SideOutputHead, add_skip


class Residual(nn.Module):
    """RedNet's residual decoder block has two 3x3 convolutions, and may upsample by 2.

    Args:
        channels: Width of the input.
        doubled_channels: If not 0, the second convolution and the shortcut are transposed
            convolutions that double the map's size, and this is the output's width.
    """

    def __init__(self, channels: int, doubled_channels: int = 0) -> None:
        super().__init__()
        self.first = ConvBNReLU(channels, channels, 3)
        self.shortcut: nn.Module = nn.Identity()
        second: nn.Module = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        if doubled_channels:
            second = nn.ConvTranspose2d(channels, doubled_channels, 3, 2, 1, 1, bias=False)
            self.shortcut = nn.Sequential(
                nn.ConvTranspose2d(channels, doubled_channels, 2, 2, bias=False),
                nn.BatchNorm2d(doubled_channels),
            )
        self.second = nn.Sequential(second, nn.BatchNorm2d(doubled_channels or channels))

    def forward(self, maps: Tensor) -> Tensor:
        return (self.second(self.first(maps)) + self.shortcut(maps)).relu_()


@MODELS.register_module()
class ACNetHead(SideOutputHead):
    """ACNet's decoder upsamples with residual blocks, and adds a skip connection at each level.

    It returns logits at twice the size of the finest level. In training, the output of every
    upsampling stage is also supervised.

    Args:
        in_channels: Width of each level of the pyramid, from fine to coarse.
        widths: The decoder's width at each level, to which a 1x1 block projects that level.
        blocks: Number of residual blocks at each level.
        **options: Passed to mmseg's BaseDecodeHead, such as `num_classes`.
    """

    def __init__(
        self,
        *,
        in_channels: Sequence[int],
        widths: Sequence[int] = (64, 64, 128, 256, 512),
        blocks: Sequence[int] = (3, 3, 3, 4, 6),
        **options: Any,
    ) -> None:
        super().__init__(in_channels, widths[0], side_channels=widths[-2::-1], **options)
        self.project = nn.ModuleList(map(ConvBNReLU, in_channels, widths))
        self.stages = nn.ModuleList(
            nn.Sequential(*(Residual(width) for _ in range(count - 1)), Residual(width, finer))
            for (finer, width), count in zip(pairwise([0, *widths]), blocks, strict=True)
        )
        self.conv_seg = nn.ConvTranspose2d(self.channels, self.out_channels, 2, 2)

    def forward(self, pyramid: Pyramid, sides: list[Tensor] | None = None) -> Tensor:
        """Return the logits, and append the side outputs' maps to `sides` if it is given."""
        levels = self._transform_inputs(pyramid)
        maps = self.project[-1](levels[-1])
        for index in reversed(range(len(levels) - 1)):
            maps = self.stages[index + 1](maps)
            if sides is not None:
                sides.append(maps)
            maps = add_skip(maps, self.project[index](levels[index]))
        return self.cls_seg(self.stages[0](maps))
