"""Fuse blocks that weight each modality's channels, and add the two."""

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from timm.layers import EffectiveSEModule, SEModule
from torch import Tensor, nn

from ...layers.conv import ConvBNReLU

_BINS = (7, 4, 1)


@MODELS.register_module()
class ExcitedSum(nn.Module):
    """Applies squeeze-and-excitation (SE) to each modality, and adds the results.

    A fuse block: it takes two (B, C, H, W) maps and returns one. It is ESANet's RGB-D fusion
    (Seichter et al., ICRA 2021) or, without a hidden layer, ACNet's Attention Complementary Module
    (ACM; Hu et al., ICIP 2019).

    Args:
        channels: Width of both inputs.
        reduction: How many times narrower the hidden layer is than the input. None gives ACNet's
            single 1x1 convolution.
    """

    def __init__(self, channels: int, *, reduction: int | None = 16) -> None:
        super().__init__()
        self.rgb: nn.Module = _excitation(channels, reduction)
        self.depth: nn.Module = _excitation(channels, reduction)

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        return self.rgb(rgb) + self.depth(depth)


class PyramidExcitation(nn.Module):
    """SGACNet's pyramid attention weights the channels separately in each cell of a 7x7 grid.

    The weights come from a learnt mix of the map pooled to 7x7, 4x4 and 1x1.

    Args:
        channels: Width of the input and the output.
        reduction: How many times narrower the hidden layer is than the input.
    """

    def __init__(self, channels: int, reduction: int) -> None:
        super().__init__()
        hidden = max(channels // reduction, 1)
        self.shares = nn.Parameter(torch.ones(len(_BINS)))
        self.gate = nn.Sequential(
            ConvBNReLU(channels, hidden), nn.Conv2d(hidden, channels, 1, bias=False), nn.Sigmoid()
        )

    def forward(self, maps: Tensor) -> Tensor:
        pooled = [F.interpolate(F.adaptive_avg_pool2d(maps, n), _BINS[0]) for n in _BINS]
        mixed = (torch.stack(pooled, -1) * self.shares).sum(-1)
        weights = self.gate(mixed.contiguous(memory_format=torch.channels_last))
        return maps * F.interpolate(weights, maps.shape[2:])


@MODELS.register_module()
class PyramidExcitedSum(ExcitedSum):
    """SGACNet's attention fusion module (AFM; Zhang et al., IEEE Sensors Journal 2023).

    A fuse block: it takes two (B, C, H, W) maps and returns their weighted sum. Colour is weighted
    by squeeze-and-excitation, and depth by pyramid attention, which varies over the frame.

    Args:
        channels: Width of both inputs.
        reduction: How many times narrower the hidden layers are than the inputs.
    """

    def __init__(self, channels: int, *, reduction: int = 16) -> None:
        super().__init__(channels, reduction=reduction)
        self.depth = PyramidExcitation(channels, reduction)

    def explained_maps(self) -> dict[str, nn.Module]:
        return {"Weight of depth": self.get_submodule("depth.gate")}


def _excitation(channels: int, reduction: int | None) -> nn.Module:
    if reduction is None:
        return EffectiveSEModule(channels, gate_layer="sigmoid")
    return SEModule(channels, rd_channels=max(channels // reduction, 1))
