"""The shape-aware convolution (Cao et al., ShapeConv, ICCV 2021)."""

from copy import deepcopy
from typing import Any

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class ShapeConv(nn.Conv2d):
    """ShapeConv is a convolution that weights the mean of each kernel apart from the rest.

    The mean, the paper's base component, is scaled by the learnt scalar `base`. The rest, its shape
    component, is multiplied by the identity plus a learnt matrix from `shape`. The layer starts as
    a plain convolution, and a 1x1 one stays so. Select it with `conv_cfg=dict(type="ShapeConv")`.

    Args:
        *sizes: Passed to `nn.Conv2d`: the input width, the output width and the kernel size.
        **options: Passed to `nn.Conv2d`.
    """

    def __init__(self, *sizes: Any, **options: Any) -> None:
        super().__init__(*sizes, **options)
        self.taps = self.kernel_size[0] * self.kernel_size[1]
        if self.taps > 1:
            self.base = nn.Parameter(torch.ones(1))
            self.shape = nn.Parameter(torch.zeros(self.in_channels, self.taps, self.taps))

    def kernel(self) -> Tensor:
        """Return the weight of the equivalent plain convolution."""
        if self.taps == 1:
            return self.weight
        # In a grouped convolution the kernels cycle through the `in_channels` matrices, which is
        # the layout of the published weights.
        kernels = self.weight.reshape(-1, self.in_channels, self.taps)
        mean = kernels.mean(2, keepdim=True)
        mixed = torch.einsum("imt,oit->oim", self.shape, kernels - mean)
        return (kernels + mixed + (self.base - 1) * mean).reshape(self.weight.shape)

    def forward(self, maps: Tensor) -> Tensor:
        return self._conv_forward(maps, self.kernel(), self.bias)

    def folded(self) -> nn.Conv2d:
        """Return the equivalent plain convolution."""
        steps = self.kernel_size, self.stride, self.padding, self.dilation, self.groups
        options: Any = {"padding_mode": self.padding_mode, "device": "meta"}
        plain = nn.Conv2d(self.in_channels, self.out_channels, *steps, **options)  # type: ignore[arg-type]
        plain.weight, plain.bias = nn.Parameter(self.kernel().detach()), deepcopy(self.bias)
        return plain
