"""OpenCV's resizes in torch, exact to the bit, as torch's own would change a model's output."""

from collections.abc import Sequence

import torch
from torch import Tensor

_ONE = 2048  # OpenCV's interpolation weights are fixed-point numbers with 11 fractional bits.


def bilinear(pixels: Tensor, size: Sequence[int]) -> Tensor:
    """Resize an image exactly as cv2.INTER_LINEAR resizes uint8.

    Args:
        pixels: The (C, H, W) int32 image, with values from 0 to 255.
        size: The new height and width.
    """
    down, across = map(_taps, pixels.shape[1:], size)
    left, right = (pixels.index_select(2, at) * weight for at, weight in across)
    rows = (left + right) // 16
    above, below = (rows.index_select(1, at) * weight[:, None] // 65536 for at, weight in down)
    return (above + below + 2) // 4


def nearest(maps: Tensor, size: Sequence[int]) -> Tensor:
    """Resize maps exactly as cv2.INTER_NEAREST does.

    Args:
        maps: The (C, H, W) maps.
        size: The new height and width.
    """
    for axis, count in enumerate(size, 1):
        at = torch.arange(count) * _step(maps.shape[axis], count)
        maps = maps.index_select(axis, at.long())
    return maps


def _taps(length: int, count: int) -> list[tuple[Tensor, Tensor]]:
    """Return the indices and weights of the two source pixels of each of `count` output pixels."""
    centres = ((torch.arange(count).double() + 0.5) * _step(length, count) - 0.5).float()
    first, fraction = centres.floor().long(), centres - centres.floor()
    return [
        ((first + offset).clamp(0, length - 1), (_ONE * weight).round().int())
        for offset, weight in enumerate([1 - fraction, fraction])
    ]


def _step(length: int, count: int) -> Tensor:
    """Return `length / count`, the distance between output pixels in source pixels."""
    # OpenCV's order of operations and precision decide positions that fall on a pixel's edge.
    sides = [torch.scalar_tensor(side, dtype=torch.long).double() for side in (count, length)]
    return (sides[0] / sides[1]).reciprocal().view(1)
