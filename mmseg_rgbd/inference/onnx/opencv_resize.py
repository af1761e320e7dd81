"""OpenCV's resizes in torch, to the last bit: a model can tell them from torch's own."""

from collections.abc import Sequence

import torch
from torch import Tensor

_ONE = 2048  # OpenCV's weights have 11 bits.


def bilinear(pixels: Tensor, size: Sequence[int]) -> Tensor:
    """(C, H, W) int32 levels from 0 to 255, as cv2.INTER_LINEAR resizes uint8."""
    down, across = map(_taps, pixels.shape[1:], size)
    left, right = (pixels.index_select(2, at) * weight for at, weight in across)
    rows = (left + right) // 16
    above, below = (rows.index_select(1, at) * weight[:, None] // 65536 for at, weight in down)
    return (above + below + 2) // 4


def nearest(maps: Tensor, size: Sequence[int]) -> Tensor:
    """(C, H, W), as cv2.INTER_NEAREST."""
    for axis, count in enumerate(size, 1):
        at = torch.arange(count) * _step(maps.shape[axis], count)
        maps = maps.index_select(axis, at.long())
    return maps


def _taps(length: int, count: int) -> list[tuple[Tensor, Tensor]]:
    """The two source places of each of `count` results, with their weights."""
    centres = ((torch.arange(count).double() + 0.5) * _step(length, count) - 0.5).float()
    first, share = centres.floor().long(), centres - centres.floor()
    return [
        ((first + offset).clamp(0, length - 1), (_ONE * weight).round().int())
        for offset, weight in enumerate([1 - share, share])
    ]


def _step(length: int, count: int) -> Tensor:
    # In this order and precision, which decide a place that falls on a pixel's edge.
    sides = [torch.scalar_tensor(side, dtype=torch.long).double() for side in (count, length)]
    return (sides[0] / sides[1]).reciprocal().view(1)
