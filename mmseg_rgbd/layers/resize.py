"""Bilinear resizing of feature maps."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

# Five halvings without padding leave no pixel of a smaller input.
_MIN_SIDE = 32


def resize_to(maps: Tensor, size: Sequence[int], *, align_corners: bool = False) -> Tensor:
    """Resize (B, C, h, w) to `size`: never by a factor, as backbones round odd sizes apart."""
    # In an export, sizes that are equal for its example may differ for another frame.
    if not torch.compiler.is_compiling() and tuple(maps.shape[2:]) == tuple(size):
        return maps
    return F.interpolate(maps, size=tuple(size), mode="bilinear", align_corners=align_corners)


def enlarge_if_tiny(inputs: Tensor) -> Tensor:
    return resize_to(inputs, [max(side, _MIN_SIDE) for side in inputs.shape[2:]])
