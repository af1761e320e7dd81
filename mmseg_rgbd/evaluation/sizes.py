"""Scores by the size of the object, which is a connected region of one class in the truth."""

import cv2
import numpy as np

SIZES = ("small", "medium", "large")
# COCO's limits of 32x32 and 96x96 pixels, as fractions of a 640x480 frame.
_LIMITS = np.array([32**2, 96**2]) / (640 * 480)


def count_sizes(
    truth: np.ndarray, predicted: np.ndarray, labelled: np.ndarray, num_classes: int
) -> np.ndarray:
    """Return one frame's (3, 2, K) pixel counts, which can be summed over frames.

    The axes are the object's size (small, medium, large), whether the pixel was predicted correctly
    (wrong, right), and its true class.

    Args:
        truth: The (H, W) true class indices.
        predicted: The (H, W) predicted class indices.
        labelled: The (H, W) mask of the pixels that have a label.
        num_classes: The number of classes, K.
    """
    counts = np.zeros((len(SIZES), 2, num_classes), np.int64)
    right = truth == predicted
    for index in np.flatnonzero(np.bincount(truth[labelled])):
        mask = (truth == index) & labelled
        objects = cv2.connectedComponents(mask.view(np.uint8), connectivity=8)[1][mask]
        sizes = np.digitize(np.bincount(objects) / truth.size, _LIMITS)[objects]
        counts[..., index] = np.bincount(2 * sizes + right[mask], minlength=6).reshape(-1, 2)
    return counts


def size_scores(counts: np.ndarray, counted: np.ndarray) -> dict[str, float]:
    """Return the mean recall, in per cent, for each object size that occurs.

    Each mean is over the classes that have objects of that size.

    Args:
        counts: The (3, 2, K) counts of `count_sizes`, summed over frames.
        counted: Unused. It is there so that all extra scores have the same signature.
    """
    scores = {}
    for size, (wrong, right) in zip(SIZES, counts, strict=True):
        if (present := wrong + right > 0).any():
            recall = right[present] / (wrong + right)[present]
            scores[f"mRecall_{size}"] = float(100 * recall.mean())
    return scores
