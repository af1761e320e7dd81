"""SPGNet's multi-scale decoder (doi 10.3390/jimaging12080394, section 3.4)."""

from collections.abc import Sequence
from typing import Any

import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor

from ...interfaces import Pyramid
from ...layers.conv import ConvBNReLU
from ...layers.resize import resize_to
from .base import PyramidHead


@MODELS.register_module()
class SPGNetHead(PyramidHead):
    """SPGNet's decoder upsamples, concatenates and classifies the levels (equations 35 and 36).

    It returns logits at the finest level's size.

    Args:
        in_channels: Width of each level of the pyramid from fine to coarse, the paper's C_i.
        channels: Width of the 1x1 and 3x3 blocks that make up the paper's F_fuse.
        **options: Passed to mmseg's BaseDecodeHead, such as `num_classes`.
    """

    def __init__(self, *, in_channels: Sequence[int], channels: int = 128, **options: Any) -> None:
        super().__init__(in_channels, channels, **options)
        self.reduce = ConvBNReLU(sum(in_channels), channels)
        self.refine = ConvBNReLU(channels, channels, 3)

    def forward(self, pyramid: Pyramid) -> Tensor:
        levels = self._transform_inputs(pyramid)
        # A 1x1 convolution commutes with upsampling, so it runs on each level at its own size.
        weights = self.reduce.conv.weight.split(self.in_channels, dim=1)
        # The bias is None until the batch norm is folded into the convolution.
        total = F.conv2d(levels[0], weights[0], self.reduce.conv.bias)
        for level in map(F.conv2d, levels[1:], weights[1:]):
            total = total + resize_to(level, total.shape[2:], align_corners=self.align_corners)
        return self.cls_seg(self.refine(self.reduce.relu(self.reduce.norm(total))))
