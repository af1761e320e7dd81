"""The base class of the encoders that run two backbones one stage at a time."""

from collections.abc import Mapping
from typing import Any

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from ...errors import UserError
from ...interfaces import StagedBackbone, split_modalities
from ...layers.resize import enlarge_if_tiny


class StagedPair(BaseModule):
    """Builds two backbones, and checks that they can run stage by stage side by side.

    Args:
        rgb: Config of the colour backbone, which must follow the StagedBackbone protocol.
        depth: Config of the depth backbone, likewise and with as many stages.
    """

    def __init__(self, rgb: Mapping[str, Any], depth: Mapping[str, Any]) -> None:
        super().__init__()
        self.rgb, self.depth = MODELS.build(rgb), MODELS.build(depth)
        if not all(isinstance(branch, StagedBackbone) for branch in (self.rgb, self.depth)):
            raise UserError(
                f"{type(self).__name__} runs stage by stage. Use TimmPyramid, MiT, StagedVGG or "
                "StagedResNet."
            )
        if len(self.rgb.channels) != len(self.depth.channels):
            raise UserError("The two backbones differ in their count of stages. Set out_indices.")

    def split(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Split a (B, 3+D, H, W) batch into the two backbones' inputs."""
        return split_modalities(enlarge_if_tiny(inputs), depth_channels=self.depth.in_channels)
