"""Bilinear resizing of feature maps."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

# A backbone that halves its input five times without padding needs at least this many pixels.
_MIN_SIDE = 32


def resize_to(maps: Tensor, size: Sequence[int], *, align_corners: bool = False) -> Tensor:
    """Resize maps bilinearly, or return them as they are if they already have the size.

    It takes a size and not a factor, because backbones differ in how they round odd sizes.

    Args:
        maps: The (B, C, h, w) maps.
        size: The output's height and width.
        align_corners: Passed to `F.interpolate`.
    """
    # In an export, sizes that are equal for its example may differ for another frame.
    if not torch.compiler.is_compiling() and tuple(maps.shape[2:]) == tuple(size):
        return maps
    return F.interpolate(maps, size=tuple(size), mode="bilinear", align_corners=align_corners)


def enlarge_if_tiny(inputs: Tensor) -> Tensor:
    """Upsample any side that is shorter than 32 pixels to 32, so that five halvings fit.

    Args:
        inputs: The (B, C, H, W) batch.
    """
    return resize_to(inputs, [max(side, _MIN_SIDE) for side in inputs.shape[2:]])
