"""A vision transformer for colour, beside a small CNN that reads colour and geometry."""

from collections.abc import Mapping
from typing import Any

import torch
import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...interfaces import Pyramid, split_modalities
from ...layers.conv import ConvBNReLU
from ...layers.resize import resize_to
from ..fusion.slots import build_blocks
from .standardise import Standardise

# The guide has this many pixels along each side of a token.
_GUIDE_SCALE = 4
# A masked square has about this many tokens along each side.
_MASK_SIDE = 5


@MODELS.register_module()
class GuidedEncoder(BaseModule):
    """Fuses a vision transformer's colour tokens with a small CNN that reads colour and depth.

    It takes (B, 3+D, H, W) and returns three maps for GuidedHead: the guide, which is the CNN's
    features at four times the tokens' resolution; the fused tokens; and the input resized to the
    guide's size. They have `guide_channels`, `channels` and 3+D channels.

    Args:
        rgb: Config of the colour backbone, such as PlainViT. Its maps must all have one size.
        depth_in_channels: Number of channels of the encoded depth, D.
        fuse: Config of the block that fuses the tokens with the guide, downsampled to their size.
        correct: Config of a correct block that runs before the fusion, or None.
        channels: Width of the fused tokens.
        guide_channels: Width of the guide.
        token_dropout: Rate at which whole channels of the transformer's tokens are dropped.
        masking: Mean fraction of the transformer's tokens that training sets to zero, in squares,
            so that the head learns to use context and the guide.
    """

    colour_is_independent = True

    def __init__(
        self,
        *,
        rgb: Mapping[str, Any],
        depth_in_channels: int,
        fuse: Mapping[str, Any],
        correct: Mapping[str, Any] | None = None,
        channels: int = 256,
        guide_channels: int = 24,
        token_dropout: float = 0.15,
        masking: float = 0.0,
    ) -> None:
        super().__init__()
        self.rgb = MODELS.build(rgb)
        self.depth_in_channels = depth_in_channels
        self.masking = masking
        # A few of a transformer's channels are 15 times as large as the rest, and would dominate.
        self.project_rgb = nn.Sequential(
            Standardise(sum(self.rgb.channels)),
            nn.Dropout2d(token_dropout),
            nn.Conv2d(sum(self.rgb.channels), channels, 1),
        )
        fine, middle, coarse = guide_channels, 2 * guide_channels, 4 * guide_channels
        self.guide = nn.Sequential(
            ConvBNReLU(3 + depth_in_channels, fine, 3), ConvBNReLU(fine, fine, 3)
        )
        self.project_guide = nn.Sequential(
            ConvBNReLU(fine, middle, 3, stride=2),
            ConvBNReLU(middle, coarse, 3, stride=2),
            nn.Conv2d(coarse, channels, 1),
        )
        self.correct = build_blocks(correct, [channels]) if correct else None
        self.fuse = build_blocks(fuse, [channels])

    def forward(self, inputs: Tensor) -> Pyramid:
        rgb, depth = split_modalities(inputs, depth_channels=self.depth_in_channels)
        tokens = self.project_rgb(torch.cat(self.rgb(rgb), 1))
        if self.training and self.masking:
            tokens = _mask_squares(tokens, self.masking)
        # Resize to twice the guide's size and then pool, as one bilinear step would skip pixels.
        twice = [2 * _GUIDE_SCALE * side for side in tokens.shape[2:]]
        small = F.avg_pool2d(resize_to(torch.cat([rgb, depth], 1), twice), 2)
        small = small.contiguous(memory_format=torch.channels_last)
        guide = self.guide(small)
        geometry = self.project_guide(guide)
        if self.correct is not None:
            tokens, geometry = self.correct[0](tokens, geometry)
        return guide, self.fuse[0](tokens, geometry), small


def _mask_squares(tokens: Tensor, mean_ratio: float) -> Tensor:
    """Zero random squares of tokens. Each frame draws its ratio from 0 to twice `mean_ratio`."""
    squares = [max(side // _MASK_SIDE, 1) for side in tokens.shape[2:]]
    draws = torch.rand(len(tokens), 1, *squares, device=tokens.device)
    ratios = 2 * mean_ratio * torch.rand(len(tokens), 1, 1, 1, device=tokens.device)
    return tokens * (F.interpolate(draws, tokens.shape[2:]) > ratios)
