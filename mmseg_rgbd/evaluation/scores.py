"""Every score, from one integer confusion matrix whose rows are truth and columns prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from prettytable import PrettyTable

from ..errors import UserError

SCORES_FORMAT = 1
SCORE_NAMES = ("mIoU", "mF1", "mPrecision", "mRecall", "OA", "Kappa")
EXTRA_NAMES = ("mBoundaryIoU", "mBoundaryF1", "mRecall_small", "mRecall_medium", "mRecall_large")
ABSENT_RULES = ("skip", "zero")


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, num_classes: int) -> np.ndarray:
    """Return the (K, K) pixel counts, with true classes as rows and predicted classes as columns.

    Args:
        truth: The true class indices, which the caller has checked to lie in 0..K-1.
        predicted: The predicted class indices, of the same shape and range.
        num_classes: The number of classes, K.
    """
    cells = truth.astype(np.int64) * num_classes + predicted
    return np.bincount(cells.ravel(), minlength=num_classes**2).reshape(num_classes, num_classes)


@dataclass(frozen=True)
class Scores:
    """The scores of one confusion matrix, all in per cent.

    For a class that is not skipped, a ratio of 0/0 counts as 0.

    Args:
        matrix: The (K, K) pixel counts, with true classes as rows and predicted classes as columns.
        classes: The class names.
        absent_classes: What to do with a class that is in neither truth nor prediction: "skip"
            leaves it out of the means, and "zero" scores it 0 (SPGNet's equations 41 and 42).
        extras: Further scores to report, by name.
    """

    matrix: np.ndarray
    classes: Sequence[str]
    absent_classes: str = "skip"
    extras: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.matrix.any():
            raise UserError("No pixel has a label, so nothing can be scored. Check the labels.")

    @property
    def counted(self) -> np.ndarray:
        """The (K,) mask of the classes that enter the means."""
        return (self.matrix.sum(0) + self.matrix.sum(1) > 0) | (self.absent_classes == "zero")

    def per_class(self) -> dict[str, np.ndarray]:
        """Return the (K,) IoU, F1, precision and recall, with NaN for a skipped class."""
        hits, true, predicted = self.matrix.diagonal(), self.matrix.sum(1), self.matrix.sum(0)
        ratios = {
            "IoU": (hits, true + predicted - hits),
            "F1": (2 * hits, true + predicted),
            "Precision": (hits, predicted),
            "Recall": (hits, true),
        }
        return {
            name: np.where(self.counted, 100 * part / np.maximum(whole, 1), np.nan)
            for name, (part, whole) in ratios.items()
        }

    def summary(self) -> dict[str, float]:
        """Return the means over classes, the overall accuracy, Cohen's kappa and the extras."""
        joint = self.matrix / self.matrix.sum()
        agreement, chance = joint.trace(), joint.sum(0) @ joint.sum(1)
        # With one class in both truth and prediction, nothing could beat chance.
        kappa = (agreement - chance) / (1 - chance) if chance < 1 else 0
        means = {f"m{name}": float(np.nanmean(v)) for name, v in self.per_class().items()}
        return {**means, "OA": float(100 * agreement), "Kappa": float(100 * kappa), **self.extras}

    def as_json(self) -> dict[str, Any]:
        """Return the summary, the per-class scores and the matrix, as a scores file holds them."""
        return {
            "format": SCORES_FORMAT,
            **self.summary(),
            "absent_classes": self.absent_classes,
            "classes": list(self.classes),
            "per_class": {
                name: [None if np.isnan(value) else value for value in values.tolist()]
                for name, values in self.per_class().items()
            },
            "confusion_matrix": self.matrix.tolist(),
        }

    def table(self) -> str:
        """Return a text table of the per-class scores, followed by the summary."""
        per_class = self.per_class()
        table = PrettyTable(["Class", *per_class, "Pixels"], align="r")
        for index, (name, pixels) in enumerate(zip(self.classes, self.matrix.sum(1), strict=True)):
            row = [values[index] for values in per_class.values()]
            table.add_row([name, *("-" if np.isnan(v) else f"{v:.2f}" for v in row), f"{pixels:,}"])
        summary = "  ".join(f"{name} {value:.3f}" for name, value in self.summary().items())
        rule = "count as 0" if self.absent_classes == "zero" else "are skipped"
        return f"{table}\nClasses in neither truth nor prediction {rule}.\n{summary}"
