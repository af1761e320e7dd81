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
    """(B, 3+D, H, W) in, a Pyramid out. Colour and depth never meet: each stage's fusion is added
    to a third stream, a twin of the `rgb` TimmPyramid without its first stage.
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
            levels.append(fused + self.merged.stage(index, levels[-1]) if levels else fused)
        return tuple(levels)
