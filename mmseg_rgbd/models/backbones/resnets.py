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

# From ESANet's names.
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
    """Its last layer does not stride, and has one of `dilations` in each block, as DeepLabv3's.

    `conv_cfg` names the class for every convolution that is larger than 1x1.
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
            for conv in _wide_convolutions(block).values():
                conv.dilation = conv.padding = (dilation, dilation)
        for path, conv in _wide_convolutions(self.model).items() if conv_cfg else ():
            sizes = conv.in_channels, conv.out_channels, conv.kernel_size
            steps = {k: getattr(conv, k) for k in ("stride", "padding", "dilation", "groups")}
            other = build_conv_layer(conv_cfg, *sizes, **steps, bias=False)
            other.weight = conv.weight
            self.model.set_submodule(path, other)


@MODELS.register_module()
class FactorisedResNet(TimmPyramid):
    """ESANet's encoder, stem and four layers. `pretrained` is the path of its authors' file."""

    def __init__(self, *, name: str = "resnet34", **options: Any) -> None:
        super().__init__(name=name, out_indices=range(5), block=FactorisedBlock, **options)

    def init_weights(self) -> None:
        load_published(self.model, self.pretrained, {r"^.*encoder\.": "", **FACTORISED_KEYS})
        self.is_init = True


def _wide_convolutions(module: nn.Module) -> dict[str, nn.Conv2d]:
    return {
        path: layer
        for path, layer in module.named_modules()
        if isinstance(layer, nn.Conv2d) and layer.kernel_size != (1, 1)
    }
