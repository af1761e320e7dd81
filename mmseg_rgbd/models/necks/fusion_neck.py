"""Correction before fusion, at every scale (doi 10.3390/jimaging12080394, equations 2 to 4)."""

from collections.abc import Mapping, Sequence
from typing import Any

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import nn

from ...errors import UserError
from ...interfaces import Pyramid, PyramidPair
from ...layers.conv import ConvBNReLU, projection
from ...layers.resize import resize_to
from ..fusion.slots import build_blocks


@MODELS.register_module()
class FusionNeck(BaseModule):
    """SPGNet's neck corrects and then fuses two pyramids at every scale (equations 2 to 4).

    It takes a PyramidPair and returns one Pyramid at the colour maps' sizes. Depth always passes
    through a 1x1 Conv-BN-ReLU projection, and colour only where its width differs from the
    output's. In `fuse` and `correct`, an option given as a list holds one value for each scale.

    Args:
        rgb_channels: Width of each colour map, from fine to coarse.
        depth_channels: Width of each depth map.
        fuse: Config of the fuse block, such as DEF (equation 4).
        correct: Config of the correct block, such as CCM (equation 3), or None for no correction.
        out_channels: Width of each fused map, the paper's C_i. None means `rgb_channels`.
        init_cfg: Passed to MMEngine's BaseModule.
    """

    def __init__(
        self,
        *,
        rgb_channels: Sequence[int],
        depth_channels: Sequence[int],
        fuse: Mapping[str, Any],
        correct: Mapping[str, Any] | None = None,
        out_channels: Sequence[int] | None = None,
        init_cfg: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(init_cfg)
        self.in_channels = (list(rgb_channels), list(depth_channels))
        self.out_channels = list(out_channels or rgb_channels)
        if not len(rgb_channels) == len(depth_channels) == len(self.out_channels):
            raise UserError(
                "FusionNeck's rgb_channels, depth_channels and out_channels differ in length. "
                "Give each one value a scale."
            )
        self.project_rgb = nn.ModuleList(map(projection, rgb_channels, self.out_channels))
        self.project_depth = nn.ModuleList(map(ConvBNReLU, depth_channels, self.out_channels))
        self.correct = build_blocks(correct, self.out_channels) if correct else None
        self.fuse = build_blocks(fuse, self.out_channels)

    def forward(self, pair: PyramidPair) -> Pyramid:
        self._check_widths(pair)
        fused = []
        for scale, (rgb, depth) in enumerate(zip(*pair, strict=True)):
            rgb = self.project_rgb[scale](rgb)
            depth = resize_to(self.project_depth[scale](depth), rgb.shape[2:])
            if self.correct is not None:
                rgb, depth = self.correct[scale](rgb, depth)
            fused.append(self.fuse[scale](rgb, depth))
        return tuple(fused)

    def _check_widths(self, pair: PyramidPair) -> None:
        if not isinstance(pair, PyramidPair):
            raise UserError("FusionNeck needs two pyramids. Use ParallelEncoder as the backbone.")
        rgb, depth = ([int(level.shape[1]) for level in pyramid] for pyramid in pair)
        if (rgb, depth) != self.in_channels:
            raise UserError(
                "The backbones' widths are not those that FusionNeck was given. In model.neck, "
                f"set rgb_channels={rgb} and depth_channels={depth}."
            )
