"""One backbone, for the controls that show what a second branch adds."""

from collections.abc import Mapping
from typing import Any

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from ...errors import UserError
from ...interfaces import Pyramid, split_modalities
from ...layers.resize import enlarge_if_tiny
from ..backbones.pretrained import init_backbone


@MODELS.register_module()
class SingleEncoder(BaseModule):
    """Runs one backbone on colour, on depth or on both (early fusion).

    It takes (B, 3+D, H, W) and returns a Pyramid.

    Args:
        backbone: Config of any registered backbone.
        reads: The backbone's input: "rgb", "depth" as three channels, or "both" as all 3+D.
    """

    recorded_settings = ("reads",)

    def __init__(self, *, backbone: Mapping[str, Any], reads: str) -> None:
        super().__init__()
        if reads not in ("rgb", "depth", "both"):
            raise UserError(f"SingleEncoder's reads is '{reads}'. Use 'rgb', 'depth' or 'both'.")
        self.backbone = MODELS.build(backbone)
        self.reads = reads

    def forward(self, inputs: Tensor) -> Pyramid:
        inputs = enlarge_if_tiny(inputs)
        if self.reads != "both":
            rgb, depth = split_modalities(inputs, depth_channels=3)
            inputs = rgb if self.reads == "rgb" else depth
        return tuple(self.backbone(inputs.contiguous(memory_format=torch.channels_last)))

    def init_weights(self) -> None:
        init_backbone(self.backbone)
        self.is_init = True
