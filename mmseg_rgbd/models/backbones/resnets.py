"""timm's ResNets, changed as the baselines need them."""

from collections.abc import Mapping, Sequence
from typing import Any

from mmcv.cnn import build_conv_layer
from mmseg.registry import MODELS
from torch import nn

from ...errors import UserError
from ...files.key_tables import KeyTable
from ...layers.factorised import FactorisedBlock
from .pretrained import load_published
from .timm_pyramid import TimmPyramid

# Renames the keys of ESANet's blocks to FactorisedBlock's.
FACTORISED_KEYS: KeyTable = {
    "conv3x1_1": "body.0",
    "conv1x3_1": "body.2",
    r"(\.\d+)\.bn1": r"\1.body.3",
    "conv3x1_2": "body.5",
    "conv1x3_2": "body.7",
    r"(\.\d+)\.bn2": r"\1.body.8",
}


@MODELS.register_module()
class DilatedResNet(TimmPyramid):
    """A timm ResNet with output stride 16, whose last layer is dilated as in DeepLabv3.

    Args:
        dilations: The dilation of each block of the last layer (DeepLabv3's multi-grid).
        conv_cfg: Config of a layer, such as ShapeConv, that replaces every convolution larger than
            1x1.
        **options: Passed to TimmPyramid, such as `name` and `pretrained`.
    """

    recorded_settings = ("dilations",)

    def __init__(
        self,
        *,
        dilations: Sequence[int] = (2, 4, 8),
        conv_cfg: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(output_stride=16, **options)
        self.dilations, blocks = list(dilations), self.model.layer4
        if len(dilations) != len(blocks):
            raise UserError(f"{self.name} ends in {len(blocks)} blocks. Give as many dilations.")
        for block, dilation in zip(blocks, dilations, strict=True):
            for conv in _spatial_convolutions(block).values():
                conv.dilation = conv.padding = (dilation, dilation)
        if conv_cfg:
            for path, conv in _spatial_convolutions(self.model).items():
                sizes = conv.in_channels, conv.out_channels, conv.kernel_size
                steps = {k: getattr(conv, k) for k in ("stride", "padding", "dilation", "groups")}
                replacement = build_conv_layer(conv_cfg, *sizes, **steps, bias=False)
                replacement.weight = conv.weight
                self.model.set_submodule(path, replacement)


@MODELS.register_module()
class FactorisedResNet(TimmPyramid):
    """ESANet's backbone is a ResNet made of Non-Bottleneck-1D (NBt1D) blocks.

    It returns five maps, those of the stem and of the four layers.

    Args:
        name: The timm ResNet that sets the number of blocks in each layer.
        **options: Passed to TimmPyramid. Here `pretrained` is the path of the ImageNet weights that
            ESANet's authors published.
    """

    def __init__(self, *, name: str = "resnet34", **options: Any) -> None:
        super().__init__(name=name, out_indices=range(5), block=FactorisedBlock, **options)

    def init_weights(self) -> None:
        load_published(self.model, self.pretrained, {r"^.*encoder\.": "", **FACTORISED_KEYS})
        self.is_init = True


def _spatial_convolutions(module: nn.Module) -> dict[str, nn.Conv2d]:
    """Return, by path, the convolutions whose kernels are larger than 1x1."""
    return {
        path: layer
        for path, layer in module.named_modules()
        if isinstance(layer, nn.Conv2d) and layer.kernel_size != (1, 1)
    }
