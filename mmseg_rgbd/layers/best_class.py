"""The argmax over classes, which torch does one number at a time on a CPU."""

import cv2
import numpy as np
import torch
from torch import Tensor

_PIXELS_IN_CACHE = 4096


def best_class(logits: Tensor) -> Tensor:
    """(K, H, W) to (H, W) int64. Like torch, it takes the first of equals."""
    if not logits.is_cpu:
        return logits.argmax(0)
    classes = len(logits)
    ranks = np.arange(classes, 0, -1, dtype=np.min_scalar_type(classes))[:, None]
    found = []
    for rows in logits.detach().split(max(_PIXELS_IN_CACHE // logits.shape[2], 1), 1):
        band = rows.flatten(1).float().numpy()  # (K, pixels)
        if rows.stride(0) == 1:
            band = cv2.transpose(band.T)  # Several times faster than NumPy's copy.
        # NaN equals nothing, and then the first class stands.
        found.append(((band == band.max(0)) * ranks).max(0))
    rank = np.concatenate(found).reshape(logits.shape[1:])
    return torch.from_numpy(np.where(rank, classes - rank, 0).astype(np.int64))
