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
    """A pyramid in, logits at its finest scale out. mmseg's SegformerHead is another model: it
    puts batch norm and ReLU after each level's projection.
    """

    def __init__(
        self, *, in_channels: Sequence[int], channels: int, eps: float = 1e-5, **options: Any
    ) -> None:
        super().__init__(in_channels, channels, **{"dropout_ratio": 0.1, **options})
        self.project = nn.ModuleList(nn.Linear(width, channels) for width in in_channels)
        self.merge = nn.Linear(len(in_channels) * channels, channels)  # Coarse to fine.
        self.norm = nn.BatchNorm2d(channels, eps)

    def forward(self, pyramid: Pyramid) -> Tensor:
        # Projecting, upsampling and merging are all linear, so each level needs one product, made
        # while it is small.
        levels, shares = self._transform_inputs(pyramid), self.merge.weight.split(self.channels, 1)
        total = self.merge.bias[:, None, None]
        for level, project, share in zip(levels, self.project, shares[::-1], strict=True):
            weight, bias = share @ project.weight, share @ project.bias
            mixed = F.conv2d(level, weight[..., None, None], bias)
            total = resize_to(mixed, levels[0].shape[2:], align_corners=self.align_corners) + total
        return self.cls_seg(self.norm(total).relu_())
