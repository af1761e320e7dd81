"""AsymFormer's encoder (Du et al., CVPR Workshops 2024)."""

from collections.abc import Mapping
from typing import Any

from mmseg.registry import MODELS
from torch import Tensor

from ...interfaces import Pyramid
from ...layers.resize import resize_to
from ..fusion.slots import build_blocks
from .staged_pair import StagedPair


@MODELS.register_module()
class AsymmetricEncoder(StagedPair):
    """AsymFormer's encoder fuses a wide colour branch into a narrow depth branch.

    It takes (B, 3+D, H, W) and returns the depth branch's Pyramid. From the second stage on, the
    fused map replaces the depth branch's own.

    Args:
        rgb: Config of the colour backbone, which must be able to run one stage at a time.
        depth: Config of the depth backbone, with as many stages.
        fuse: Config of the fuse block, such as SelectiveAttention. Colour is not projected, so the
            block must accept `rgb_channels`.
    """

    def __init__(
        self, *, rgb: Mapping[str, Any], depth: Mapping[str, Any], fuse: Mapping[str, Any]
    ) -> None:
        super().__init__(rgb, depth)
        fuse = {**fuse, "rgb_channels": self.rgb.channels[1:]}
        self.fuse = build_blocks(fuse, self.depth.channels[1:])

    def forward(self, inputs: Tensor) -> Pyramid:
        rgb, depth = self.split(inputs)
        rgb, levels = self.rgb.stage(0, rgb), [self.depth.stage(0, depth)]
        for index, fuse in enumerate(self.fuse, 1):
            rgb, depth = self.rgb.stage(index, rgb), self.depth.stage(index, levels[-1])
            levels.append(fuse(resize_to(rgb, depth.shape[2:]), depth))
        return tuple(levels)
