"""The ways in which frames go wrong, simulated."""

import cv2
import numpy as np
from torch import Tensor

CARDINAL_DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0))
# Patches are about a sixth of the frame's height across.
_PATCHES_DOWN = 6
_FULL_WELL, _READ_NOISE = 10_000, 5  # Electrons, in a small sensor.
_GAMMA = 2.2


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


def with_shadows(metres: np.ndarray, width: int) -> np.ndarray:
    """Blank the far side of each jump in depth, where a projector's pattern does not reach."""
    nearest = cv2.erode(np.where(metres > 0, metres, np.inf), np.ones((3, 2 * width + 1), np.uint8))
    return metres * (metres < 1.1 * nearest)


def with_noise(metres: np.ndarray, at_one_metre: float, random: np.random.Generator) -> np.ndarray:
    """Add blotchy noise that grows with the square of the distance, as triangulation's does."""
    height, width = metres.shape
    coarse = random.standard_normal((height // 4 + 1, width // 4 + 1), np.float32)
    return (metres + at_one_metre * metres**2 * cv2.resize(coarse, (width, height))).clip(0)


def in_poor_light(colour: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    """A uint8 image as the same exposure would take it in that share of the light."""
    electrons = share * _FULL_WELL * (colour / np.float32(255)) ** _GAMMA
    deviation = np.sqrt(electrons + _READ_NOISE**2)  # Shot noise, and the amplifier's.
    electrons += deviation * random.standard_normal(colour.shape, np.float32)
    return (255 * (electrons / _FULL_WELL).clip(0, 1) ** (1 / _GAMMA)).round().astype(np.uint8)
