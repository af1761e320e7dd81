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
    """(B, 3+D, H, W) in; a Pyramid of the fused maps, before their pooling, out.

    Each fused map goes on in the `main` branch, at its width and size, and the other branch goes on
    unfused. DDNet's main branch is depth; FuseNet's and ESANet's is colour. With None, as in CMX,
    both branches go on corrected, and only the head reads the fused maps.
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
            streams = {name: self._step(name, index, maps) for name, maps in streams.items()}
            size = streams[self.main or "rgb"].shape[2:]
            rgb = resize_to(self.project_rgb[index](streams["rgb"]), size)
            depth = resize_to(self.project_depth[index](streams["depth"]), size)
            if self.correct is not None:
                rgb, depth = self.correct[index](rgb, depth)
            fused.append(fuse(rgb, depth))
            streams |= self.onward(rgb, depth, fused[-1])
        return tuple(fused)

    def onward(self, rgb: Tensor, depth: Tensor, fused: Tensor) -> dict[str, Tensor]:
        """What replaces a branch's own map, from the corrected maps and their fusion."""
        return {self.main: fused} if self.main else {"rgb": rgb, "depth": depth}

    def _step(self, name: str, index: int, maps: Tensor) -> Tensor:
        backbone = getattr(self, name)
        if index > 0 and backbone.pooled:
            maps = F.max_pool2d(maps, 2)
        if index >= _FIRST_STAGE_AFTER_DROPOUT:
            maps = self.dropout(maps)
        return backbone.stage(index, maps)
