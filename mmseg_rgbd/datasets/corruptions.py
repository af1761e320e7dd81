"""The ways in which depth goes wrong, simulated."""

import cv2
import numpy as np
from torch import Tensor

CARDINAL_DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0))
# Patches are about a sixth of the frame's height across.
_PATCHES_DOWN = 6


def with_holes(metres: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    """Blank that share of an (H, W) map in large, rounded patches.

    From one state of `random`, a larger share only widens the patches.
    """
    height, width = metres.shape
    coarse = random.standard_normal((_PATCHES_DOWN, max(_PATCHES_DOWN * width // height, 2)))
    field = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return metres * (field > np.quantile(field, share))


def shifted(maps: Tensor, down: int, right: int) -> Tensor:
    """Move (..., H, W) maps, repeating the border that they leave."""
    height, width = maps.shape[-2:]
    rows = (np.arange(height) - down).clip(0, height - 1)
    columns = (np.arange(width) - right).clip(0, width - 1)
    return maps[..., rows, :][..., columns]
