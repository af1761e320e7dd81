"""Scores of the outlines alone: Boundary IoU and boundary F1.

Boundary IoU is from Cheng, Girshick, Dollar, Berg and Kirillov (CVPR 2021), and boundary F1 from
Csurka, Larlus and Perronnin (BMVC 2013). Both distances are their shares of the frame's diagonal.
"""

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

_BAND = 0.02
_TOLERANCE = 0.0075


def count_boundaries(
    truth: np.ndarray, predicted: np.ndarray, labelled: np.ndarray, num_classes: int
) -> np.ndarray:
    """Three (H, W) maps in; (7, K) pixel counts, which add up over frames, out."""
    if not labelled.any():
        return np.zeros((7, num_classes), np.int64)
    # Void takes both classes of the nearest labelled pixel. Left as a class, the void strips
    # between objects would draw the same outlines in both maps, which would always match.
    distance, nearest = ndimage.distance_transform_edt(~labelled, return_indices=True)
    truth, predicted = (labels[tuple(nearest)].astype(np.uint8) for labels in (truth, predicted))
    diagonal = float(np.hypot(*truth.shape))

    width = max(round(_BAND * diagonal), 1)
    true_band, predicted_band = (_band(labels, width) & labelled for labels in (truth, predicted))
    shared = true_band & predicted_band & (truth == predicted)

    tolerance = max(_TOLERANCE * diagonal, 1)
    true_line, predicted_line = (
        _outline(labels, distance <= tolerance, tolerance) for labels in (truth, predicted)
    )
    pixels = [
        truth[shared],
        truth[true_band],
        predicted[predicted_band],
        *_matched_and_all(true_line, predicted_line, tolerance),
        *_matched_and_all(predicted_line, true_line, tolerance),
    ]
    return np.stack([np.bincount(classes, minlength=num_classes) for classes in pixels])


def boundary_scores(counts: np.ndarray, counted: np.ndarray) -> dict[str, float]:
    """Means over the `counted` classes, in per cent."""
    shared, true_band, predicted_band, recalled, true_line, precise, predicted_line = counts
    iou = shared / np.maximum(true_band + predicted_band - shared, 1)
    recall, precision = recalled / np.maximum(true_line, 1), precise / np.maximum(predicted_line, 1)
    f1 = 2 * precision * recall / np.where(precision + recall > 0, precision + recall, 1)
    return {
        "mBoundaryIoU": float(100 * iou[counted].mean()),
        "mBoundaryF1": float(100 * f1[counted].mean()),
    }


def _near_another_class(labels: np.ndarray, width: int) -> np.ndarray:
    square = np.ones((2 * width + 1,) * 2, np.uint8)
    return cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, square) > 0


def _band(labels: np.ndarray, width: int) -> np.ndarray:
    band = _near_another_class(labels, width)
    band[:width] = band[-width:] = band[:, :width] = band[:, -width:] = True  # As its authors do.
    return band


def _outline(labels: np.ndarray, known: np.ndarray, tolerance: float) -> np.ndarray:
    """(N, 4) points: class, row, column, and an axis that keeps the classes out of reach."""
    rows, columns = np.nonzero(_near_another_class(labels, 1) & known)
    classes = labels[rows, columns]
    return np.stack([classes, rows, columns, classes * (tolerance + 1)], 1)


def _matched_and_all(
    points: np.ndarray, others: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    reach = np.nextafter(tolerance, np.inf)
    distances, _ = KDTree(others[:, 1:]).query(points[:, 1:], distance_upper_bound=reach)
    classes = points[:, 0].astype(np.int64)
    return classes[np.isfinite(distances)], classes
