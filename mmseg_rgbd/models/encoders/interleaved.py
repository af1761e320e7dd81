"""Two backbones fused after every stage, as in DDNet (Sensors 2024, 24(21), 6914, section 3.2)."""

from collections.abc import Mapping
from typing import Any

import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...errors import UserError
from ...layers.conv import projection
from ...layers.resize import enlarge_if_tiny, resize_to
from ...structures import Pyramid, split_modalities
from ..fusion.slots import build_blocks

_FIRST_STAGE_AFTER_DROPOUT = 3


@MODELS.register_module()
class InterleavedEncoder(BaseModule):
    """(B, 3+D, H, W) in; a Pyramid of the fused maps, before their pooling, out.

    Each fused map goes on in the `main` branch, at its width and size, and the other branch goes on
    unfused. DDNet's main branch is depth, and FuseNet's is colour.
    """

    recorded_settings = ("main",)

    def __init__(
        self,
        *,
        rgb: Mapping[str, Any],
        depth: Mapping[str, Any],
        fuse: Mapping[str, Any],
        correct: Mapping[str, Any] | None = None,
        main: str = "depth",
        dropout: float = 0.5,
    ) -> None:
        super().__init__()
        self.rgb, self.depth = MODELS.build(rgb), MODELS.build(depth)
        if main not in ("rgb", "depth"):
            raise UserError(f"InterleavedEncoder's main is '{main}'. Use 'rgb' or 'depth'.")
        if not (hasattr(self.rgb, "stage") and hasattr(self.depth, "stage")):
            raise UserError(
                "InterleavedEncoder runs stage by stage. Use StagedVGG or StagedResNet."
            )
        self.main = main
        self.depth_in_channels = depth.get("in_channels", 3)
        self.out_channels = getattr(self, main).channels
        self.project_rgb = nn.ModuleList(map(projection, self.rgb.channels, self.out_channels))
        self.project_depth = nn.ModuleList(map(projection, self.depth.channels, self.out_channels))
        self.correct = build_blocks(correct, self.out_channels) if correct else None
        self.fuse = build_blocks(fuse, self.out_channels)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor) -> Pyramid:
        pair = split_modalities(enlarge_if_tiny(inputs), depth_channels=self.depth_in_channels)
        streams, fused = dict(zip(("rgb", "depth"), pair, strict=True)), []
        for index, fuse in enumerate(self.fuse):
            streams = {name: self._step(name, index, maps) for name, maps in streams.items()}
            size = streams[self.main].shape[2:]
            rgb = resize_to(self.project_rgb[index](streams["rgb"]), size)
            depth = resize_to(self.project_depth[index](streams["depth"]), size)
            if self.correct is not None:
                rgb, depth = self.correct[index](rgb, depth)
            streams[self.main] = fuse(rgb, depth)
            fused.append(streams[self.main])
        return tuple(fused)

    def _step(self, name: str, index: int, maps: Tensor) -> Tensor:
        backbone = getattr(self, name)
        if index > 0 and backbone.pooled:
            maps = F.max_pool2d(maps, 2)
        if index >= _FIRST_STAGE_AFTER_DROPOUT:
            maps = self.dropout(maps)
        return backbone.stage(index, maps)
