"""Two backbones fused after every stage, as in DDNet (Sensors 2024, 24(21), 6914, section 3.2)."""

from collections.abc import Mapping
from typing import Any

import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...errors import UserError
from ...interfaces import Pyramid
from ...layers.conv import projection
from ...layers.resize import resize_to
from ..fusion.slots import build_blocks
from .staged_pair import StagedPair

_FIRST_STAGE_AFTER_DROPOUT = 3


@MODELS.register_module()
class InterleavedEncoder(StagedPair):
    """Runs two backbones stage by stage and fuses them after each, as DDNet, ESANet and CMX do.

    It takes (B, 3+D, H, W) and returns the fused maps, before any pooling, as a Pyramid. In `fuse`
    and `correct`, an option given as a list holds one value for each stage.

    Args:
        rgb: Config of the colour backbone, which must be able to run one stage at a time.
        depth: Config of the depth backbone, with as many stages.
        fuse: Config of the fuse block, such as WeightedSum.
        correct: Config of a correct block that runs before each fusion, or None.
        main: The branch that continues with the fused map, and sets its width and size. The other
            continues unfused. It is "depth" in DDNet, and "rgb" in FuseNet and ESANet. With None,
            as in CMX, both continue with their corrected maps, and only the head reads the fused
            ones.
        dropout: Dropout rate on both branches' inputs to the fourth and later stages.
    """

    recorded_settings = ("main",)

    def __init__(
        self,
        *,
        rgb: Mapping[str, Any],
        depth: Mapping[str, Any],
        fuse: Mapping[str, Any],
        correct: Mapping[str, Any] | None = None,
        main: str | None = "depth",
        dropout: float = 0.5,
    ) -> None:
        super().__init__(rgb, depth)
        if main not in ("rgb", "depth", None):
            raise UserError(f"InterleavedEncoder's main is '{main}'. Use 'rgb', 'depth' or None.")
        if main is None and self.rgb.channels != self.depth.channels:
            raise UserError("Without a main branch, give both backbones the same widths.")
        self.main = main
        self.out_channels = getattr(self, main or "rgb").channels
        self.project_rgb = nn.ModuleList(map(projection, self.rgb.channels, self.out_channels))
        self.project_depth = nn.ModuleList(map(projection, self.depth.channels, self.out_channels))
        self.correct = build_blocks(correct, self.out_channels) if correct else None
        self.fuse = build_blocks(fuse, self.out_channels)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor) -> Pyramid:
        streams, fused = dict(zip(("rgb", "depth"), self.split(inputs), strict=True)), []
        for index, fuse in enumerate(self.fuse):
            streams = {name: self._run_stage(name, index, maps) for name, maps in streams.items()}
            size = streams[self.main or "rgb"].shape[2:]
            rgb = resize_to(self.project_rgb[index](streams["rgb"]), size)
            depth = resize_to(self.project_depth[index](streams["depth"]), size)
            if self.correct is not None:
                rgb, depth = self.correct[index](rgb, depth)
            fused.append(fuse(rgb, depth))
            streams |= self.next_inputs(rgb, depth, fused[-1])
        return tuple(fused)

    def next_inputs(self, rgb: Tensor, depth: Tensor, fused: Tensor) -> dict[str, Tensor]:
        """Return the next stage's input by branch. A branch that is left out keeps its own map."""
        return {self.main: fused} if self.main else {"rgb": rgb, "depth": depth}

    def _run_stage(self, name: str, index: int, maps: Tensor) -> Tensor:
        """Run one stage of the branch `name`, after any pooling and dropout that precede it."""
        backbone = getattr(self, name)
        if index > 0 and backbone.pooled:
            maps = F.max_pool2d(maps, 2)
        if index >= _FIRST_STAGE_AFTER_DROPOUT:
            maps = self.dropout(maps)
        return backbone.stage(index, maps)
