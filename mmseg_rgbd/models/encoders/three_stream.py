"""ACNet's encoder (Hu et al., ICIP 2019)."""

from collections.abc import Mapping
from typing import Any

from mmseg.registry import MODELS
from torch import Tensor, nn

from ...interfaces import Pyramid
from ..fusion.slots import build_blocks
from .staged_pair import StagedPair


@MODELS.register_module()
class ThreeStreamEncoder(StagedPair):
    """ACNet's encoder adds each stage's fusion of colour and depth to a third branch.

    It takes (B, 3+D, H, W) and returns the third branch's Pyramid. The colour and depth branches
    never read each other.

    Args:
        rgb: Config of the colour backbone, a TimmPyramid. The third branch is built from it too,
            without the first stage.
        depth: Config of the depth backbone, with the same widths.
        fuse: Config of the fuse block. ACNet's ACM is ExcitedSum with `reduction=None`.
    """

    def __init__(
        self, *, rgb: Mapping[str, Any], depth: Mapping[str, Any], fuse: Mapping[str, Any]
    ) -> None:
        super().__init__(rgb, depth)
        self.merged = MODELS.build(rgb)
        for name in self.merged.layers_by_stage()[0]:
            self.merged.model[name] = nn.Identity()
        self.fuse = build_blocks(fuse, self.rgb.channels)

    def forward(self, inputs: Tensor) -> Pyramid:
        rgb, depth = self.split(inputs)
        levels: list[Tensor] = []
        for index, fuse in enumerate(self.fuse):
            rgb, depth = self.rgb.stage(index, rgb), self.depth.stage(index, depth)
            fused = fuse(rgb, depth)
            levels.append(fused + self.merged.stage(index, levels[-1]) if index > 0 else fused)
        return tuple(levels)
