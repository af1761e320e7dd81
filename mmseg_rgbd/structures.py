"""What passes between the parts of a model."""

from typing import NamedTuple

import torch
from torch import Tensor

from .errors import UserError

Pyramid = tuple[Tensor, ...]
"""(B, C, H, W) maps, from fine to coarse."""

WIDENS_LATER = "widens_later"
"""In a sample's metainfo: the caller will widen its logits to the frame, and take their argmax."""


class PyramidPair(NamedTuple):
    """The two modalities' pyramids, not yet fused."""

    rgb: Pyramid
    depth: Pyramid


def split_modalities(inputs: Tensor, *, depth_channels: int) -> tuple[Tensor, Tensor]:
    """Split (B, 3+D, H, W) into colour and depth, repeating one channel to `depth_channels`."""
    given = inputs.shape[1] - 3
    if given not in (1, depth_channels):
        raise UserError(
            f"The encoder reads 3 colour channels and 1 or {depth_channels} of depth, but the "
            f"input has {inputs.shape[1]} in all. End the pipeline with PackRGBDInputs, and set "
            "the encoder's depth_in_channels, or its depth backbone's in_channels or in_chans, to "
            "what the depth encoding gives."
        )
    rgb, depth = inputs[:, :3], inputs[:, 3:].expand(-1, depth_channels, -1, -1)
    # Either slice has to be copied to be dense, so choose the layout that convolves fastest.
    layout = torch.channels_last
    return rgb.contiguous(memory_format=layout), depth.contiguous(memory_format=layout)
