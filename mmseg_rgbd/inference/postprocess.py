"""The one way from a head's logits to a frame's labels, for `test`, `predict` and ONNX."""

from collections.abc import Iterator, Sequence
from typing import Any

from torch import Tensor

from ..layers.logits import best_class, with_both_classes
from ..layers.resize import resize_to

ROWS, COLUMNS = 2, 3
_PIXELS_A_BAND = 12_000  # Their logits stay in a CPU's cache.
_PIXELS_A_BAND_ON_A_GPU = 1_500_000


def to_frame(
    logits: Tensor,
    input_size: Sequence[int],
    sample: Any,
    align_corners: bool,
    axes: Sequence[int] = (ROWS, COLUMNS),
) -> Tensor:
    """Bring logits back onto the frame as mmseg does: upsample, unpad, mirror back and resize.

    Args:
        logits: (1, K, h, w) values, at any size up to the input's.
        input_size: The height and width of the model's padded input.
        sample: The frame's data sample, which records its padding, flip and `ori_shape`.
        align_corners: The head's rule for bilinear resizing.
        axes: The axes to work on. Bilinear resizing is separable, so they may be done in turn.
    """

    def resized(maps: Tensor, size: Sequence[int]) -> Tensor:
        size = [size[axis - ROWS] if axis in axes else maps.shape[axis] for axis in (ROWS, COLUMNS)]
        return resize_to(maps, size, align_corners=align_corners)

    left, right, top, bottom = sample.get("img_padding_size", sample.get("padding_size", [0] * 4))
    logits = resized(logits, input_size)
    for axis in axes:
        before, after = (top, bottom) if axis == ROWS else (left, right)
        mirror = "vertical" if axis == ROWS else "horizontal"
        logits = logits.narrow(axis, before, logits.shape[axis] - before - after)
        if sample.get("flip") and sample.get("flip_direction") == mirror:
            logits = logits.flip(axis)
    return resized(logits, sample.get("ori_shape"))


def bands_on_frame(
    logits: Tensor, input_size: Sequence[int], sample: Any, align_corners: bool
) -> Iterator[Tensor]:
    """Yield the result of `to_frame` as (K, rows, W) bands. Whole, it could take gigabytes.

    Args:
        logits: (1, K, h, w) values, at any size up to the input's.
        input_size: The height and width of the model's padded input.
        sample: The frame's data sample.
        align_corners: The head's rule for bilinear resizing.
    """
    narrow = to_frame(logits, input_size, sample, align_corners, [ROWS])
    pixels = _PIXELS_A_BAND if logits.is_cpu else _PIXELS_A_BAND_ON_A_GPU
    for band in narrow.split(max(pixels // sample.get("ori_shape")[1], 1), ROWS):
        yield to_frame(band, input_size, sample, align_corners, [COLUMNS])[0]


def class_indices(logits: Tensor, head: Any) -> Tensor:
    """Return each pixel's class, as (H, W) int64.

    Args:
        logits: (K, H, W) values.
        head: The decode head. With a single logit, its `threshold` decides.
    """
    return best_class(logits) if len(logits) > 1 else (logits[0].sigmoid() > head.threshold).long()


def confidence_in(indices: Tensor, logits: Tensor) -> Tensor:
    """Return the probability of each pixel's chosen class, as (H, W) values.

    Args:
        indices: The (H, W) chosen classes.
        logits: (K, H, W) values.
    """
    return with_both_classes(logits, 0).softmax(0).gather(0, indices[None].long())[0]
