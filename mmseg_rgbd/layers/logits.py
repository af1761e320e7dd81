"""Small operations on class logits."""

import cv2
import numpy as np
import torch
from torch import Tensor

_PIXELS_IN_CACHE = 4096


def best_class(logits: Tensor) -> Tensor:
    """Return `logits.argmax(0)`, ties included. On a CPU, torch's own is several times slower.

    Args:
        logits: (K, H, W) values.
    """
    if not logits.is_cpu or torch.compiler.is_compiling():
        return logits.argmax(0)
    classes = len(logits)
    ranks = np.arange(classes, 0, -1, dtype=np.min_scalar_type(classes))[:, None]
    found = []
    # Work on bands of rows that are small enough to stay in the CPU's cache.
    for rows in logits.detach().split(max(_PIXELS_IN_CACHE // logits.shape[2], 1), 1):
        band = rows.flatten(1).float().numpy()  # (K, pixels)
        if rows.stride(0) == 1:
            band = cv2.transpose(band.T)  # Several times faster than NumPy's copy.
        # The first of the maxima has the highest rank. A pixel with a NaN gets rank 0, so class 0.
        found.append(((band == band.max(0)) * ranks).max(0))
    rank = np.concatenate(found).reshape(logits.shape[1:])
    return torch.from_numpy(np.where(rank, classes - rank, 0).astype(np.int64))


def with_both_classes(logits: Tensor, dim: int = 1) -> Tensor:
    """Turn a binary head's single logit z into the pair (0, z), whose softmax is its sigmoid.

    Args:
        logits: Logits of any shape. Those of two or more classes are returned as they are.
        dim: The axis of the classes.
    """
    return torch.cat([torch.zeros_like(logits), logits], dim) if logits.shape[dim] == 1 else logits
