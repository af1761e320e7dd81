"""SegFormer's all-MLP decoder as its authors wrote it (Xie et al., NeurIPS 2021)."""

from collections.abc import Sequence
from typing import Any

import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...interfaces import Pyramid
from ...layers.resize import resize_to
from .base import PyramidHead


@MODELS.register_module()
class MLPHead(PyramidHead):
    """SegFormer's all-MLP decoder projects, upsamples and merges the levels of a pyramid.

    It returns logits at the finest level's size. mmseg's SegformerHead is a different model: it
    puts batch norm and ReLU after each level's projection.

    Args:
        in_channels: Width of each level of the pyramid, from fine to coarse.
        channels: Width of each projected level and of the merged map.
        eps: The epsilon of the batch norm that follows the merge.
        **options: Passed to mmseg's BaseDecodeHead, such as `num_classes`. Here `dropout_ratio`
            defaults to 0.1.
    """

    def __init__(
        self, *, in_channels: Sequence[int], channels: int, eps: float = 1e-5, **options: Any
    ) -> None:
        super().__init__(in_channels, channels, **{"dropout_ratio": 0.1, **options})
        self.project = nn.ModuleList(nn.Linear(width, channels) for width in in_channels)
        self.merge = nn.Linear(len(in_channels) * channels, channels)  # Reads coarse to fine.
        self.norm = nn.BatchNorm2d(channels, eps)

    def forward(self, pyramid: Pyramid) -> Tensor:
        # Projecting, upsampling and merging are all linear, so each level needs only one 1x1
        # convolution, which runs before the level is upsampled.
        levels, slices = self._transform_inputs(pyramid), self.merge.weight.split(self.channels, 1)
        total = self.merge.bias[:, None, None]
        for level, project, merge in zip(levels, self.project, slices[::-1], strict=True):
            weight, bias = merge @ project.weight, merge @ project.bias
            mixed = F.conv2d(level, weight[..., None, None], bias)
            total = resize_to(mixed, levels[0].shape[2:], align_corners=self.align_corners) + total
        return self.cls_seg(self.norm(total).relu_())
