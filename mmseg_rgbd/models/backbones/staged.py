"""DDNet's five-stage backbones.

If a backbone's `pooled` is True, its stages do not stride. The encoder max-pools between them, so
that a decoder can unpool.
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
    """VGG-16 with batch norm, as five stages for InterleavedEncoder to run and max-pool.

    Args:
        pretrained: True for plain VGG-16's ImageNet convolutions from the model hub, or the path of
            a local copy. None or False leaves them random.
        in_channels: Width of the input. If it is not 3, each channel starts with the mean of the
            pretrained RGB kernels.
    """

    pooled = True

    def __init__(self, *, pretrained: bool | str | None = None, in_channels: int = 3) -> None:
        super().__init__()
        self.pretrained, self.in_channels = pretrained, in_channels
        self.channels = list(VGG_WIDTHS)
        stages = zip(pairwise([in_channels, *VGG_WIDTHS]), VGG_DEPTHS, strict=True)
        self.stages = nn.ModuleList(
            conv_stack([before, *[width] * depth]) for (before, width), depth in stages
        )

    def stage(self, index: int, maps: Tensor) -> Tensor:
        """Compute stage `index` from the image, or from the pooled map of the stage before."""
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
    """A timm ResNet as DDNet's five stages, which are its stem and its four layers.

    Args:
        pretrained: True for the model hub's weights, or the path of a local copy. None or False
            leaves the weights random.
        name: The timm model.
        in_channels: Width of the input.
        pooled: If True, the ResNet loses its strides and pooling layers, and the encoder max-pools
            between the stages (DDNet's section 4.3). If False, it is the stock ResNet.
    """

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
