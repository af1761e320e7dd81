"""The optional scores, which need more than the confusion matrix."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from .boundaries import boundary_scores, count_boundaries
from .scores import Scores
from .sizes import count_sizes, size_scores

Counts = Mapping[str, np.ndarray]

# Name -> the function that counts in one frame, and the one that turns summed counts into scores.
EXTRAS = {"boundaries": (count_boundaries, boundary_scores), "sizes": (count_sizes, size_scores)}


def count_extras(
    names: Iterable[str],
    truth: np.ndarray,
    predicted: np.ndarray,
    labelled: np.ndarray,
    num_classes: int,
) -> Counts:
    """Return one frame's pixel counts for each of the chosen extra scores.

    Args:
        names: The keys of `EXTRAS` to count: "boundaries", "sizes", both or neither.
        truth: The (H, W) true class indices.
        predicted: The (H, W) predicted class indices.
        labelled: The (H, W) mask of the pixels that have a label.
        num_classes: The number of classes.
    """
    return {name: EXTRAS[name][0](truth, predicted, labelled, num_classes) for name in names}


def with_extras(scores: Scores, frames: Iterable[Counts]) -> Scores:
    """Return a copy of the scores that includes the extra ones.

    Args:
        scores: The scores from the confusion matrix.
        frames: What `count_extras` returned for each frame.
    """
    totals: dict[str, np.ndarray] = {}
    for frame in frames:
        totals = {name: totals.get(name, 0) + counts for name, counts in frame.items()}
    extras: dict[str, float] = {}
    for name, counts in totals.items():
        extras |= EXTRAS[name][1](counts, scores.counted)
    return replace(scores, extras=extras)
