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
    """Classifies GuidedEncoder's tokens, and upsamples the logits along the guide's edges.

    It returns logits at the guide's size, which is also where the loss is computed.

    Args:
        in_channels: Widths of the guide, the tokens and the resized input (3+D).
        blocks: Number of LocalContext blocks before the classifier.
        num_heads: Number of heads of a ProximityAttention before the last block, or 0 for none.
        voting: `scales` and `weight` of a SurfaceVoting that smooths the logits at inference, or
            None. The scales are for x, y and each of the input's 3+D channels.
        known_classes: Number of classes of the model in `load_from`, whose classifier is then kept
            as a prior for the new classes (see KnownClasses). 0 means no prior.
        **options: Passed to mmseg's BaseDecodeHead, such as `num_classes`.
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
            axes = 2 + inputs - 3  # The coordinates are x, y and depth's channels.
            self.attention = ProximityAttention(channels, coordinates=axes, num_heads=num_heads)
        self.norm = nn.LayerNorm(channels)
        self.upsample = GuidedUpsampling(guide, channels)
        self.voting = SurfaceVoting(**voting) if voting else None
        self.known = None
        if known_classes:
            self.known = KnownClasses(channels, known_classes, self.num_classes)
            for weight in self.conv_seg.parameters():
                nn.init.zeros_(weight)

    def forward(self, pyramid: Pyramid, labels: Tensor | None = None) -> Tensor:
        """Return the logits. In training, (B, H, W) `labels` at their size update the prior."""
        guide, tokens, inputs = self._transform_inputs(pyramid)
        tokens = tokens.permute(0, 2, 3, 1)
        for block in self.local:
            if self.attention is not None and block is self.local[-1]:
                depth = F.avg_pool2d(inputs[:, 3:], guide.shape[2] // tokens.shape[1])
                tokens = self.attention(tokens, _with_xy(depth).permute(0, 2, 3, 1))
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
        return self._as_outputs(self.voting(with_both_classes(logits), _with_xy(inputs)))

    def _as_outputs(self, logits: Tensor) -> Tensor:
        """Return one logit for each class, or for a binary head the difference of the two."""
        return logits if self.out_channels > 1 else logits[:, 1:] - logits[:, :1]

    def loss(self, pyramid: Pyramid, samples: Any, train_cfg: Any) -> dict[str, Tensor]:
        # The parent upsamples the logits to the labels' size, which would take most of the step.
        labels = self.labels_at(pyramid[0].shape[2:], samples)
        # Neighbouring pixels are redundant, so each step scores a random quarter of them.
        y, x = torch.randint(2, (2,)).tolist()
        logits, labels = self.forward(pyramid, labels)[..., y::2, x::2], labels[:, y::2, x::2]
        return self.losses_of(logits, labels, self.sampler)


def _with_xy(maps: Tensor) -> Tensor:
    """Prepend x and y to (B, D, h, w) maps, scaled so that the longer side spans 3 units.

    If log depth is among the D channels, a step in these coordinates approximates a step in space
    divided by the distance from the camera.
    """
    rows, columns = maps.shape[2:]
    y, x = (3 * (torch.arange(n).to(maps) - n / 2) / max(rows, columns) for n in (rows, columns))
    grid = torch.stack(torch.broadcast_tensors(x, y[:, None])).expand(len(maps), -1, -1, -1)
    return torch.cat([grid, maps], 1)
