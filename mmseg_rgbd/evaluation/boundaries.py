"""Scores of object outlines: Boundary IoU and boundary F1.

Boundary IoU is from Cheng, Girshick, Dollar, Berg and Kirillov (CVPR 2021), and boundary F1 from
Csurka, Larlus and Perronnin (BMVC 2013).
"""

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

# Boundary IoU's band width and boundary F1's tolerance, as the papers' fractions of the diagonal.
_BAND = 0.02
_TOLERANCE = 0.0075


def count_boundaries(
    truth: np.ndarray, predicted: np.ndarray, labelled: np.ndarray, num_classes: int
) -> np.ndarray:
    """Return one frame's (7, K) boundary pixel counts, which can be summed over frames.

    The rows count, for each class: the intersection of the true and predicted bands, the true band,
    the predicted band, the matched part of the true outline, the true outline, the matched part of
    the predicted outline, and the predicted outline.

    Args:
        truth: The (H, W) true class indices.
        predicted: The (H, W) predicted class indices.
        labelled: The (H, W) mask of the pixels that have a label.
        num_classes: The number of classes, K.
    """
    if not labelled.any():
        return np.zeros((7, num_classes), np.int64)
    # In both maps, a void pixel takes the class of the nearest labelled pixel. If void stayed,
    # its strips between objects would give both maps the same outlines, which would always match.
    distance, nearest = ndimage.distance_transform_edt(~labelled, return_indices=True)
    truth, predicted = (labels[tuple(nearest)].astype(np.uint8) for labels in (truth, predicted))
    diagonal = float(np.hypot(*truth.shape))

    width = max(round(_BAND * diagonal), 1)
    true_band, predicted_band = (_band(labels, width) & labelled for labels in (truth, predicted))
    shared = true_band & predicted_band & (truth == predicted)

    tolerance = max(_TOLERANCE * diagonal, 1)
    true_line = _outline(truth, distance <= tolerance, tolerance)
    predicted_line = _outline(predicted, distance <= tolerance, tolerance)
    pixels = [
        truth[shared],
        truth[true_band],
        predicted[predicted_band],
        *_matched_and_all(true_line, predicted_line, tolerance),
        *_matched_and_all(predicted_line, true_line, tolerance),
    ]
    return np.stack([np.bincount(classes, minlength=num_classes) for classes in pixels])


def boundary_scores(counts: np.ndarray, counted: np.ndarray) -> dict[str, float]:
    """Return mBoundaryIoU and mBoundaryF1, in per cent.

    Args:
        counts: The (7, K) counts of `count_boundaries`, summed over frames.
        counted: The (K,) mask of the classes to average over.
    """
    shared, true_band, predicted_band, recalled, true_line, precise, predicted_line = counts
    iou = shared / np.maximum(true_band + predicted_band - shared, 1)
    recall, precision = recalled / np.maximum(true_line, 1), precise / np.maximum(predicted_line, 1)
    f1 = 2 * precision * recall / np.where(precision + recall > 0, precision + recall, 1)
    return {
        "mBoundaryIoU": float(100 * iou[counted].mean()),
        "mBoundaryF1": float(100 * f1[counted].mean()),
    }


def _near_another_class(labels: np.ndarray, width: int) -> np.ndarray:
    """Return the mask of the pixels that have another class within `width` rows and columns."""
    square = np.ones((2 * width + 1,) * 2, np.uint8)
    return cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, square) > 0


def _band(labels: np.ndarray, width: int) -> np.ndarray:
    """Return the mask of the pixels within `width` of another class or of the image's border."""
    band = _near_another_class(labels, width)
    band[:width] = band[-width:] = band[:, :width] = band[:, -width:] = True  # As in the paper.
    return band


def _outline(labels: np.ndarray, known: np.ndarray, tolerance: float) -> np.ndarray:
    """Return the outline pixels within the `known` mask, as (N, 4) points.

    The columns are the class, the row, the column, and a third coordinate that puts points of
    different classes more than `tolerance` apart, so that one KD-tree serves all classes.
    """
    rows, columns = np.nonzero(_near_another_class(labels, 1) & known)
    classes = labels[rows, columns]
    return np.stack([classes, rows, columns, classes * (tolerance + 1)], 1)


def _matched_and_all(
    points: np.ndarray, others: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes of the points within `tolerance` of one of `others`, and of all points."""
    reach = np.nextafter(tolerance, np.inf)
    distances, _ = KDTree(others[:, 1:]).query(points[:, 1:], distance_upper_bound=reach)
    classes = points[:, 0].astype(np.int64)
    return classes[np.isfinite(distances)], classes
