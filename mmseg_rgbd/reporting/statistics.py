"""Statistics over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special


class Sample(NamedTuple):
    """The statistics of one quantity over repeated runs.

    Args:
        mean: The mean.
        deviation: The sample standard deviation (dividing by n - 1), or None for a single run.
        runs: The number of runs, n.
    """

    mean: float
    deviation: float | None
    runs: int

    @classmethod
    def of(cls, values: Sequence[float]) -> "Sample":
        """Return the statistics of one or more values."""
        deviation = float(np.std(values, ddof=1)) if len(values) > 1 else None
        return cls(float(np.mean(values)), deviation, len(values))


class Welch(NamedTuple):
    """The result of Welch's t-test for the difference between two means.

    Args:
        low: The lower end of the 95 % confidence interval.
        high: Its upper end.
        p: The two-sided p-value.
    """

    low: float
    high: float
    p: float


def welch(first: Sample, second: Sample) -> Welch | None:
    """Return Welch's t-test of `first.mean - second.mean`.

    The result is None if either sample has a single run, or if neither has any variance.

    Args:
        first: The statistics of one method.
        second: The statistics of the method to subtract.
    """
    if first.deviation is None or second.deviation is None:
        return None
    # This avoids scipy.stats, which takes longer to import than a small report takes to write.
    a, b = first.deviation**2 / first.runs, second.deviation**2 / second.runs
    if (error := (a + b) ** 0.5) < 1e-9:
        return None
    freedom = (a + b) ** 2 / (a**2 / (first.runs - 1) + b**2 / (second.runs - 1))
    difference, margin = first.mean - second.mean, float(special.stdtrit(freedom, 0.975)) * error
    p = 2 * float(special.stdtr(freedom, -abs(difference) / error))
    return Welch(difference - margin, difference + margin, p)
