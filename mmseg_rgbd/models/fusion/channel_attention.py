"""*Fuse* blocks that weigh each modality's channels, and add the two."""

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from timm.layers import EffectiveSEModule, SEModule
from torch import Tensor, nn

from ...layers.conv import ConvBNReLU

_BINS = (7, 4, 1)


@MODELS.register_module()
class ExcitedSum(nn.Module):
    """Squeeze-and-excitation on each side: ESANet's (Seichter et al., ICRA 2021) with a hidden
    layer `reduction` times narrower, or with None, ACNet's (Hu et al., ICIP 2019) without one.
    """

    def __init__(self, channels: int, *, reduction: int | None = 16) -> None:
        super().__init__()
        self.rgb: nn.Module = _excitation(channels, reduction)
        self.depth: nn.Module = _excitation(channels, reduction)

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        return self.rgb(rgb) + self.depth(depth)


class PyramidExcitation(nn.Module):
    """Channel weights for each cell of a 7x7 grid, from the map pooled at three scales."""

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
    """SGACNet's (Zhang et al., IEEE Sensors Journal 2023): depth's weights vary over the frame."""

    def __init__(self, channels: int, *, reduction: int = 16) -> None:
        super().__init__(channels, reduction=reduction)
        self.depth = PyramidExcitation(channels, reduction)

    def explained_maps(self) -> dict[str, nn.Module]:
        return {"Weight of depth": self.get_submodule("depth.gate")}


def _excitation(channels: int, reduction: int | None) -> nn.Module:
    if reduction is None:
        return EffectiveSEModule(channels, gate_layer="sigmoid")
    return SEModule(channels, rd_channels=max(channels // reduction, 1))
