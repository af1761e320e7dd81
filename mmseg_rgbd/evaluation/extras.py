"""The optional scores, which need more than the confusion matrix."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from .boundaries import boundary_scores, count_boundaries
from .scores import Scores
from .sizes import count_sizes, size_scores

Counts = Mapping[str, np.ndarray]

# Name -> what it counts in a frame, and how the summed counts become scores.
EXTRAS = {"boundaries": (count_boundaries, boundary_scores), "sizes": (count_sizes, size_scores)}


def count_extras(
    names: Iterable[str],
    truth: np.ndarray,
    predicted: np.ndarray,
    labelled: np.ndarray,
    num_classes: int,
) -> Counts:
    return {name: EXTRAS[name][0](truth, predicted, labelled, num_classes) for name in names}


def with_extras(scores: Scores, frames: Iterable[Counts]) -> Scores:
    totals: dict[str, np.ndarray] = {}
    for frame in frames:
        totals = {name: totals.get(name, 0) + counts for name, counts in frame.items()}
    extras = {
        score: value
        for name, counts in totals.items()
        for score, value in EXTRAS[name][1](counts, scores.counted).items()
    }
    return replace(scores, extras=extras)
