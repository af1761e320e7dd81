"""Scores by the size of the object, which is a connected region of one class in the truth."""

import cv2
import numpy as np

SIZES = ("small", "medium", "large")
# COCO's limits of 32x32 and 96x96 pixels, as shares of a 640x480 frame.
_LIMITS = np.array([32**2, 96**2]) / (640 * 480)


def count_sizes(
    truth: np.ndarray, predicted: np.ndarray, labelled: np.ndarray, num_classes: int
) -> np.ndarray:
    """Three (H, W) maps in; (size, 2, K) pixels, wrong and right, which add up over frames, out."""
    counts = np.zeros((len(SIZES), 2, num_classes), np.int64)
    right = truth == predicted
    for index in np.flatnonzero(np.bincount(truth[labelled])):
        mask = (truth == index) & labelled
        objects = cv2.connectedComponents(mask.view(np.uint8), connectivity=8)[1][mask]
        sizes = np.digitize(np.bincount(objects) / truth.size, _LIMITS)[objects]
        counts[..., index] = np.bincount(2 * sizes + right[mask], minlength=6).reshape(-1, 2)
    return counts


def size_scores(counts: np.ndarray, counted: np.ndarray) -> dict[str, float]:
    """Recall at each size that occurs, as the mean over the classes with objects of that size."""
    scores = {}
    for size, (wrong, right) in zip(SIZES, counts, strict=True):
        if (present := wrong + right > 0).any():
            recall = right[present] / (wrong + right)[present]
            scores[f"mRecall_{size}"] = float(100 * recall.mean())
    return scores
