"""Classifies GuidedEncoder's tokens in context, and upsamples along the guide's edges."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...interfaces import Pyramid
from ...layers.logits import with_both_classes
from ..decode_heads.base import PyramidHead
from .context import LocalContext, ProximityAttention
from .known_classes import KnownClasses
from .upsampling import GuidedUpsampling
from .voting import SurfaceVoting


@MODELS.register_module()
class GuidedHead(PyramidHead):
    """Guide, tokens and the small input in; logits at the guide's size, where the loss is, out.

    With `num_heads`, proximity attention comes before the last of the `blocks`. `voting` holds
    the options of a SurfaceVoting for inference, over x, y and the input's channels. With
    `known_classes`, the classifier of so many classes that `load_from` holds is kept as a prior.
    """

    def __init__(
        self,
        *,
        in_channels: Sequence[int],
        blocks: int = 2,
        num_heads: int = 0,
        voting: Mapping[str, Any] | None = None,
        known_classes: int = 0,
        **options: Any,
    ) -> None:
        guide, channels, inputs = in_channels
        super().__init__(in_channels, channels, **options)
        self.local = nn.ModuleList(LocalContext(channels) for _ in range(blocks))
        self.attention = None
        if num_heads:
            coordinates = 2 + inputs - 3  # x, y and depth's channels.
            self.attention = ProximityAttention(
                channels, coordinates=coordinates, num_heads=num_heads
            )
        self.norm = nn.LayerNorm(channels)
        self.upsample = GuidedUpsampling(guide, channels)
        self.voting = SurfaceVoting(**voting) if voting else None
        self.known = None
        if known_classes:
            self.known = KnownClasses(channels, known_classes, self.num_classes)
            for weight in self.conv_seg.parameters():
                nn.init.zeros_(weight)

    def forward(self, pyramid: Pyramid, labels: Tensor | None = None) -> Tensor:
        """`labels`, (B, H, W) at the guide's size, are for the prior to count in training."""
        guide, tokens, inputs = self._transform_inputs(pyramid)
        tokens = tokens.permute(0, 2, 3, 1)
        for block in self.local:
            if self.attention is not None and block is self.local[-1]:
                depth = F.avg_pool2d(inputs[:, 3:], guide.shape[2] // tokens.shape[1])
                tokens = self.attention(tokens, _places(depth).permute(0, 2, 3, 1))
            tokens = block(tokens)
        tokens = self.norm(tokens).permute(0, 3, 1, 2)
        logits = self.cls_seg(tokens)
        if self.known is not None:
            if self.training and labels is not None:
                step = guide.shape[2] // tokens.shape[2]
                self.known.count(tokens, labels[:, step // 2 :: step, step // 2 :: step])
            logits = logits + self._as_outputs(self.known(tokens))
        logits = self.upsample(logits, tokens, guide)
        if self.voting is None or self.training:
            return logits
        return self._as_outputs(self.voting(with_both_classes(logits), _places(inputs)))

    def _as_outputs(self, logits: Tensor) -> Tensor:
        """Return one logit for each class, or for a binary head the difference of the two."""
        return logits if self.out_channels > 1 else logits[:, 1:] - logits[:, :1]

    def loss(self, pyramid: Pyramid, samples: Any, train_cfg: Any) -> dict[str, Tensor]:
        # Not the parent's, which would spend most of the step on logits at the labels' size.
        labels = self.labels_at(pyramid[0].shape[2:], samples)
        # Neighbours say much the same, so each step scores a different quarter of the pixels.
        y, x = torch.randint(2, (2,)).tolist()
        logits, labels = self.forward(pyramid, labels)[..., y::2, x::2], labels[:, y::2, x::2]
        return self.losses_of(logits, labels, self.sampler)


def _places(maps: Tensor) -> Tensor:
    """(B, D, h, w) to (B, 2+D, h, w), with x and y first: 3 units along the longer side. With log
    depth among D, steps in these are steps in space, over the distance from the camera.
    """
    rows, columns = maps.shape[2:]
    y, x = (3 * (torch.arange(n).to(maps) - n / 2) / max(rows, columns) for n in (rows, columns))
    grid = torch.stack(torch.broadcast_tensors(x, y[:, None])).expand(len(maps), -1, -1, -1)
    return torch.cat([grid, maps], 1)
