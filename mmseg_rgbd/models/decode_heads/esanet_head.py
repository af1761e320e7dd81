"""ESANet's context module and decoder (Seichter et al., ICRA 2021)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...interfaces import Pyramid
from ...layers.conv import ConvBNReLU, projection
from ...layers.factorised import FactorisedBlock, LightResidualBlock
from .base import SideOutputHead, add_skip

_BINS = (1, 5)


class LearnedUpsampling(nn.Conv2d):
    """ESANet's learned upsampling doubles a map's size.

    A depthwise 3x3 convolution follows nearest-neighbour upsampling. It is initialised so that the
    two together are bilinear.

    Args:
        channels: Width of the input and the output.
    """

    def __init__(self, channels: int) -> None:
        super().__init__(channels, channels, 3, padding=1, groups=channels)

    @torch.no_grad()
    def reset_parameters(self) -> None:
        taps = torch.tensor([0.25, 0.5, 0.25])
        self.weight.copy_(taps[:, None] * taps)
        self.get_parameter("bias").zero_()

    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(F.interpolate(maps, scale_factor=2))


@MODELS.register_module()
class ESANetHead(SideOutputHead):
    """ESANet's decoder has a pyramid pooling context module and learned upsampling.

    It returns logits at four times the size of the finest level. In training, the output of every
    stage is also supervised.

    Args:
        in_channels: Width of each level of the pyramid, from fine to coarse.
        widths: Width of each decoder stage, from fine to coarse. There is one for each level but
            the coarsest.
        blocks: Number of residual blocks in each stage.
        light: Whether to use SGACNet's light blocks in place of ESANet's Non-Bottleneck-1D ones.
        **options: Passed to mmseg's BaseDecodeHead, such as `num_classes` and `in_index`.
    """

    def __init__(
        self,
        *,
        in_channels: Sequence[int],
        widths: Sequence[int] = (128, 256, 512),
        blocks: int = 3,
        light: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(in_channels, widths[0], side_channels=widths[::-1], **options)
        coarsest, reduced = in_channels[-1], in_channels[-1] // len(_BINS)
        self.pooled = nn.ModuleList(ConvBNReLU(coarsest, reduced) for _ in _BINS)
        self.context = ConvBNReLU(coarsest + reduced * len(_BINS), widths[-1])
        self.project = nn.ModuleList(map(projection, in_channels[:-1], widths))
        block = LightResidualBlock if light else FactorisedBlock
        self.stages = nn.ModuleList(
            nn.Sequential(ConvBNReLU(coarser, width, 3), *(block(width) for _ in range(blocks)))
            for width, coarser in pairwise([*widths, widths[-1]])
        )
        self.upsample = nn.ModuleList(map(LearnedUpsampling, widths))
        self.conv_seg = nn.Sequential(
            nn.Conv2d(self.channels, self.out_channels, 3, padding=1),
            *(LearnedUpsampling(self.out_channels) for _ in range(2)),
        )

    def forward(self, pyramid: Pyramid, sides: list[Tensor] | None = None) -> Tensor:
        """Return the logits, and append the side outputs' maps to `sides` if it is given."""
        *skips, maps = self._transform_inputs(pyramid)
        pooled = [
            F.interpolate(reduce(F.adaptive_avg_pool2d(maps, bins)), maps.shape[2:])
            for reduce, bins in zip(self.pooled, _BINS, strict=True)
        ]
        maps = self.context(torch.cat([maps, *pooled], 1))
        for index in reversed(range(len(skips))):
            maps = self.stages[index](maps)
            if sides is not None:
                sides.append(maps)
            maps = add_skip(self.upsample[index](maps), self.project[index](skips[index]))
        return self.cls_seg(maps)
