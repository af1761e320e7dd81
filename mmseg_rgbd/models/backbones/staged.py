"""DDNet's five-stage backbones.

`pooled` says that the caller max-pools between stages, so that a decoder can unpool.
"""

from itertools import pairwise

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.conv import conv_stack
from .timm_pyramid import TimmPyramid

VGG_WIDTHS = (64, 128, 256, 512, 512)
VGG_DEPTHS = (2, 2, 3, 3, 3)


@MODELS.register_module()
class StagedVGG(BaseModule):
    """VGG-16 with batch norm. `pretrained` gives the convolutions plain VGG-16's weights."""

    pooled = True

    def __init__(self, *, pretrained: bool | str | None = None, in_channels: int = 3) -> None:
        super().__init__()
        self.pretrained, self.in_channels = pretrained, in_channels
        self.channels = list(VGG_WIDTHS)
        self.stages = nn.ModuleList(
            conv_stack([before, *[width] * depth])
            for (before, width), depth in zip(
                pairwise([in_channels, *VGG_WIDTHS]), VGG_DEPTHS, strict=True
            )
        )

    def stage(self, index: int, maps: Tensor) -> Tensor:
        return self.stages[index](maps)

    @torch.no_grad()
    def init_weights(self) -> None:
        if self.pretrained:
            source = TimmPyramid(name="vgg16.tv_in1k", pretrained=self.pretrained)
            source.init_weights()
            for ours, theirs in zip(_convolutions(self), _convolutions(source), strict=True):
                same = ours.in_channels == theirs.in_channels
                ours.weight.copy_(theirs.weight if same else theirs.weight.mean(1, keepdim=True))
                ours.get_parameter("bias").copy_(theirs.get_parameter("bias"))
        self.is_init = True


@MODELS.register_module()
class StagedResNet(TimmPyramid):
    """A timm ResNet's stem and four layers. If `pooled`, none of them strides."""

    recorded_settings = ("pooled",)

    def __init__(
        self,
        *,
        pretrained: bool | str | None = None,
        name: str = "resnet50.a1_in1k",
        in_channels: int = 3,
        pooled: bool = True,
    ) -> None:
        super().__init__(
            name=name, pretrained=pretrained, out_indices=range(5), in_chans=in_channels
        )
        self.pooled = pooled
        if pooled:
            for path, layer in list(self.model.named_modules()):
                if isinstance(layer, nn.Conv2d):
                    layer.stride = (1, 1)
                elif isinstance(layer, nn.MaxPool2d | nn.AvgPool2d):
                    self.model.set_submodule(path, nn.Identity())


def _convolutions(model: nn.Module) -> list[nn.Conv2d]:
    return [layer for layer in model.modules() if isinstance(layer, nn.Conv2d)]
