"""Two backbones side by side, as in SPGNet (doi 10.3390/jimaging12080394, section 3.1)."""

from collections.abc import Mapping
from typing import Any

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from ...interfaces import PyramidPair, split_modalities
from ...layers.resize import enlarge_if_tiny
from ..backbones.pretrained import init_backbone


@MODELS.register_module()
class ParallelEncoder(BaseModule):
    """Runs a colour and a depth backbone independently, as SPGNet does (section 3.1).

    It takes (B, 3+D, H, W) and returns a PyramidPair, for a FusionNeck to fuse.

    Args:
        rgb: Config of the colour backbone, which may be any registered one.
        depth: Config of the depth backbone, likewise.
        depth_in_channels: Number of channels that the depth backbone reads. A single depth channel
            is repeated to fill them.
        pretrained: The weights that EncoderDecoder passes on from a stock config. They go to the
            colour backbone, and to the depth backbone too if the two configs are equal.
    """

    colour_is_independent = True  # `robustness` reuses `rgb`'s maps for every corrupted depth.

    def __init__(
        self,
        *,
        rgb: Mapping[str, Any],
        depth: Mapping[str, Any],
        depth_in_channels: int = 3,
        pretrained: str | None = None,
    ) -> None:
        super().__init__()
        weights = {"pretrained": pretrained} if pretrained else {}
        self.rgb = MODELS.build({**rgb, **weights})
        self.depth = MODELS.build({**depth, **weights} if depth == rgb else depth)
        self.depth_in_channels = depth_in_channels

    def forward(self, inputs: Tensor) -> PyramidPair:
        inputs = enlarge_if_tiny(inputs)
        rgb, depth = split_modalities(inputs, depth_channels=self.depth_in_channels)
        return PyramidPair(tuple(self.rgb(rgb)), tuple(self.depth(depth)))

    def init_weights(self) -> None:
        init_backbone(self.rgb)
        init_backbone(self.depth)
        self.is_init = True
