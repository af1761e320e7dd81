"""Classifies GuidedEncoder's tokens in context, and upsamples along the guide's edges."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.context import LocalContext, ProximityAttention
from ...layers.guided_upsampling import GuidedUpsampling
from ...layers.resize import resize_to
from ...structures import Pyramid
from .defaults import plain_head_options


@MODELS.register_module()
class GuidedHead(BaseDecodeHead):
    """Guide, tokens and their depth in; logits at the guide's size, where the loss is, out.

    With `num_heads`, proximity attention comes before the last of the `blocks`. In training, a
    frame takes regions from another of its batch with probability `mixing`.
    """

    def __init__(
        self,
        *,
        in_channels: Sequence[int],
        blocks: int = 2,
        num_heads: int = 0,
        mixing: float = 0,
        **options: Any,
    ) -> None:
        guide, channels, depth = in_channels
        super().__init__(list(in_channels), channels, **plain_head_options(in_channels, options))
        self.mixing = mixing
        self.local = nn.ModuleList(LocalContext(channels) for _ in range(blocks))
        self.attention = None
        if num_heads:
            self.attention = ProximityAttention(
                channels, coordinates=2 + depth, num_heads=num_heads
            )
        self.norm = nn.LayerNorm(channels)
        self.upsample = GuidedUpsampling(guide, channels)

    def forward(self, pyramid: Pyramid) -> Tensor:
        guide, tokens, depth = self._transform_inputs(pyramid)
        tokens = tokens.permute(0, 2, 3, 1)
        for block in self.local:
            if self.attention is not None and block is self.local[-1]:
                tokens = self.attention(tokens, _places(depth))
            tokens = block(tokens)
        tokens = self.norm(tokens).permute(0, 3, 1, 2)
        return self.upsample(self.cls_seg(tokens), tokens, guide)

    def loss(self, pyramid: Pyramid, samples: Any, train_cfg: Any) -> dict[str, Tensor]:
        # Not the parent's, which would spend most of the step on logits at the labels' size.
        labels = self._stack_batch_gt(samples).float()
        labels = F.interpolate(labels, pyramid[0].shape[2:], mode="nearest-exact")
        if self.mixing:
            labels, *mixed = _mixed([labels, *pyramid], self.mixing)
            pyramid = tuple(mixed)
        logits, labels = self.forward(pyramid), labels[:, 0].long()
        losses: dict[str, Any] = {}
        is_list = isinstance(self.loss_decode, nn.ModuleList)
        for loss in self.loss_decode if is_list else [self.loss_decode]:
            value = loss(logits, labels, ignore_index=self.ignore_index)
            losses[loss.loss_name] = losses.get(loss.loss_name, 0) + value
        return losses


def _places(depth: Tensor) -> Tensor:
    """(B, D, h, w) to (B, h, w, 2+D). With log depth among D, steps in these are steps in space,
    over the distance from the camera.
    """
    rows, columns = depth.shape[2:]
    y, x = (3 * (torch.arange(n).to(depth) - n / 2) / max(rows, columns) for n in (rows, columns))
    grid = torch.stack(torch.broadcast_tensors(x, y[:, None]), -1).expand(len(depth), -1, -1, -1)
    return torch.cat([grid, depth.permute(0, 2, 3, 1)], -1)


def _mixed(maps: Sequence[Tensor], probability: float) -> list[Tensor]:
    """Fill large regions of each frame from the next. The last of `maps` is the coarsest."""
    batch, device = len(maps[0]), maps[0].device
    regions = resize_to(torch.randn(batch, 1, 3, 4, device=device), maps[-1].shape[2:]) > 0
    regions = (regions & (torch.rand(batch, 1, 1, 1, device=device) < probability)).float()
    return [
        torch.where(F.interpolate(regions, level.shape[2:]) > 0, level.roll(1, 0), level)
        for level in maps
    ]
