"""Statistics over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special


class Sample(NamedTuple):
    mean: float
    deviation: float | None  # With n - 1; one run has none.
    runs: int

    @classmethod
    def of(cls, values: Sequence[float]) -> "Sample":
        deviation = float(np.std(values, ddof=1)) if len(values) > 1 else None
        return cls(float(np.mean(values)), deviation, len(values))


class Welch(NamedTuple):
    low: float
    high: float
    p: float


def welch(first: Sample, second: Sample) -> Welch | None:
    """The 95 % interval of `first` minus `second`, and its two-sided p-value.

    None unless both have two runs or more, and those differ.
    """
    if first.deviation is None or second.deviation is None:
        return None
    # Not scipy.stats, which takes longer to import than a small report takes to write.
    a, b = first.deviation**2 / first.runs, second.deviation**2 / second.runs
    if (error := (a + b) ** 0.5) < 1e-9:
        return None
    freedom = (a + b) ** 2 / (a**2 / (first.runs - 1) + b**2 / (second.runs - 1))
    difference, margin = first.mean - second.mean, float(special.stdtrit(freedom, 0.975)) * error
    p = 2 * float(special.stdtr(freedom, -abs(difference) / error))
    return Welch(difference - margin, difference + margin, p)
