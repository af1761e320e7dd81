"""DeepLabv3+'s decoder (Chen et al., ECCV 2018), as SA-Gate and ShapeConv have it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import torch
from mmcv.cnn import ConvModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...interfaces import Pyramid
from ...layers.resize import resize_to
from .base import PyramidHead

_SKIP_CHANNELS = 48


@MODELS.register_module()
class DeepLabHead(PyramidHead):
    """DeepLabv3+'s decoder applies atrous spatial pyramid pooling (ASPP) and one skip connection.

    It takes a fine and a coarse map, and returns logits at the fine one's size. mmseg's own head
    differs: it has separable convolutions, and a 3x3 convolution after the ASPP.

    Args:
        in_channels: Widths of the fine map and of the coarse one.
        channels: Width of each ASPP branch and of the decoder.
        dilations: The dilation of each 3x3 ASPP branch.
        context_act: Config of the ASPP's activation. None means ReLU.
        context_dropout: Dropout rate on the ASPP's output.
        **options: Passed to mmseg's BaseDecodeHead, such as `num_classes`, `in_index` and
            `conv_cfg`. Here `align_corners` defaults to True.
    """

    def __init__(
        self,
        *,
        in_channels: Sequence[int],
        channels: int = 256,
        dilations: Sequence[int] = (6, 12, 18),
        context_act: Mapping[str, Any] | None = None,
        context_dropout: float = 0.0,
        **options: Any,
    ) -> None:
        super().__init__(in_channels, channels, **{"align_corners": True, **options})
        fine, coarse = in_channels
        block = partial(ConvModule, conv_cfg=self.conv_cfg, norm_cfg={"type": "BN"})
        branch = partial(block, coarse, channels, act_cfg=dict(context_act or {"type": "ReLU"}))
        self.branches = nn.ModuleList(
            [branch(1), *(branch(3, padding=rate, dilation=rate) for rate in dilations)]
        )
        self.pooled = branch(1)
        # ASPP's projection is split in two, because the pooled branch is the same at every pixel.
        self.project = nn.Conv2d(len(self.branches) * channels, channels, 1, bias=False)
        self.project_pooled = nn.Conv2d(channels, channels, 1, bias=False)
        self.context = nn.Sequential(
            nn.BatchNorm2d(channels), self.pooled.activate, nn.Dropout(context_dropout)
        )
        self.skip = block(fine, _SKIP_CHANNELS, 1)
        self.refine = nn.Sequential(
            *(block(n, channels, 3, padding=1) for n in (channels + _SKIP_CHANNELS, channels))
        )

    def forward(self, pyramid: Pyramid) -> Tensor:
        fine, coarse = self._transform_inputs(pyramid)
        scene = self.project_pooled(self.pooled(coarse.mean((2, 3), keepdim=True)))
        local = self.project(torch.cat([branch(coarse) for branch in self.branches], 1))
        context = self.context(local + scene)
        context = resize_to(context, fine.shape[2:], align_corners=self.align_corners)
        return self.cls_seg(self.refine(torch.cat([context, self.skip(fine)], 1)))
