"""DDNet's and FuseNet's mirrored decoder (Sensors 2024, 24(21), 6914, section 3.2)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.models.decode_heads.psp_head import PPM
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...errors import UserError
from ...interfaces import Pyramid
from ...layers.conv import ConvBNReLU, conv_stack, projection
from ...layers.resize import resize_to
from ..backbones.staged import VGG_DEPTHS, VGG_WIDTHS
from .base import PyramidHead

_FIRST_STAGE_WITH_DROPOUT = 2


class PyramidPooling(nn.Module):
    """PSPNet's pyramid pooling module (PPM) adds context that is pooled at several scales.

    The pooled maps are concatenated with the (B, C, H, W) input, and a 3x3 block restores width C.

    Args:
        channels: Width of the input and the output.
        bins: Side of each pooled grid.
    """

    def __init__(self, channels: int, bins: Sequence[int]) -> None:
        super().__init__()
        reduced = channels // len(bins)
        self.pools = PPM(bins, channels, reduced, None, {"type": "BN"}, {"type": "ReLU"}, False)
        self.merge = ConvBNReLU(channels + reduced * len(bins), channels, 3)

    def forward(self, maps: Tensor) -> Tensor:
        return self.merge(torch.cat([maps, *self.pools(maps)], 1))


class Unpooling(nn.Module):
    """Max-unpooling upsamples a map to the positions of the maxima in the encoder's level.

    Args:
        in_channels: Width of the input.
        level_channels: Width of the encoder's level, to which the input is projected first.
        out_channels: Width of the output.
    """

    def __init__(self, in_channels: int, level_channels: int, out_channels: int) -> None:
        super().__init__()
        self.before = projection(in_channels, level_channels)
        self.after = projection(level_channels, out_channels)

    def forward(self, maps: Tensor, level: Tensor) -> Tensor:
        # The indices are recomputed here, so that the encoder keeps no state and suits any head.
        _, indices = F.max_pool2d(level.detach(), 2, return_indices=True)
        maps = resize_to(self.before(maps), indices.shape[2:])
        return self.after(F.max_unpool2d(maps, indices, [2, 2], output_size=list(level.shape[2:])))


class Deconvolution(nn.Module):
    """A transposed convolution that upsamples a map to twice the size of the encoder's level.

    Args:
        in_channels: Width of the input.
        level_channels: Unused. It gives this class the same arguments as Unpooling.
        out_channels: Width of the output.
    """

    def __init__(self, in_channels: int, level_channels: int, out_channels: int) -> None:
        super().__init__()
        self.conv = nn.ConvTranspose2d(in_channels, out_channels, 4, stride=2, padding=1)

    def forward(self, maps: Tensor, level: Tensor) -> Tensor:
        return self.conv(resize_to(maps, level.shape[2:]))


@MODELS.register_module()
class DDNetHead(PyramidHead):
    """DDNet's and FuseNet's decoder mirrors VGG-16's convolutions (DDNet's section 3.2).

    It takes five maps and returns logits at the input's size.

    Args:
        in_channels: Width of each of the five maps, from fine to coarse.
        upsample: "unpool" after an encoder that max-pools, or "deconv" after one that strides.
        pool_scales: The bins of a pyramid pooling module (PPM) on the coarsest map, or None for no
            such module.
        stage_dropout: Dropout rate on the decoder's input and after its three coarsest stages.
        **options: Passed to mmseg's BaseDecodeHead, such as `num_classes`.
    """

    def __init__(
        self,
        *,
        in_channels: Sequence[int],
        upsample: str = "unpool",
        pool_scales: Sequence[int] | None = None,
        stage_dropout: float = 0.5,
        **options: Any,
    ) -> None:
        if upsample not in ("unpool", "deconv") or len(in_channels) != len(VGG_WIDTHS):
            raise UserError("Give DDNetHead five in_channels, and upsample='unpool' or 'deconv'.")
        super().__init__(in_channels, VGG_WIDTHS[0], **options)
        self.unpools = upsample == "unpool"
        self.context: nn.Module = nn.Identity()
        if pool_scales:
            self.context = PyramidPooling(in_channels[-1], pool_scales)
        input_widths = [*VGG_WIDTHS[:-1], in_channels[-1]]
        layer = Unpooling if self.unpools else Deconvolution
        self.upsample = nn.ModuleList(map(layer, input_widths, in_channels, VGG_WIDTHS))
        # A stage's last convolution narrows to the next finer stage's width. In the finest stage,
        # the classifier takes its place.
        self.stages = nn.ModuleList([conv_stack([VGG_WIDTHS[0]] * VGG_DEPTHS[0])])
        for (finer, width), depth in zip(pairwise(VGG_WIDTHS), VGG_DEPTHS[1:], strict=True):
            self.stages.append(conv_stack([*[width] * depth, finer]))
        self.conv_seg = nn.Conv2d(self.channels, self.out_channels, 3, padding=1)
        self.stage_dropout = nn.Dropout(stage_dropout)

    def forward(self, pyramid: Pyramid) -> Tensor:
        levels = self._transform_inputs(pyramid)
        if (widths := [int(level.shape[1]) for level in levels]) != self.in_channels:
            raise UserError(f"The encoder has other widths. Set decode_head.in_channels={widths}.")
        maps = F.max_pool2d(levels[-1], 2) if self.unpools else levels[-1]
        maps = self.context(self.stage_dropout(maps))
        for index in reversed(range(len(levels))):
            maps = self.stages[index](self.upsample[index](maps, levels[index]))
            if index >= _FIRST_STAGE_WITH_DROPOUT:
                maps = self.stage_dropout(maps)
        return self.cls_seg(maps)
