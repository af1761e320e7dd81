"""Simulated corruptions of depth and colour, for augmentation and robustness tests."""

import cv2
import numpy as np
from torch import Tensor

CARDINAL_DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0))
# Patches are about a sixth of the frame's height across.
_PATCHES_DOWN = 6
_FULL_WELL, _READ_NOISE = 10_000, 5  # Both are in electrons, for a small sensor.
_GAMMA = 2.2


def with_holes(metres: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    """Return depth with large, rounded patches set to 0.

    For the same state of `random`, a larger share only widens the same patches.

    Args:
        metres: The (H, W) depth.
        share: The fraction of pixels to remove, from 0 to 1.
        random: The source of randomness.
    """
    height, width = metres.shape
    coarse = random.standard_normal((_PATCHES_DOWN, max(_PATCHES_DOWN * width // height, 2)))
    field = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return metres * (field > np.quantile(field, share))


def shifted(maps: Tensor, down: int, right: int) -> Tensor:
    """Return maps translated by whole pixels, with their border repeated to fill the gap.

    Args:
        maps: The maps, as (..., H, W).
        down: The number of pixels to move down, or up if negative.
        right: The number of pixels to move right, or left if negative.
    """
    height, width = maps.shape[-2:]
    rows = (np.arange(height) - down).clip(0, height - 1)
    columns = (np.arange(width) - right).clip(0, width - 1)
    return maps[..., rows, :][..., columns]


def with_shadows(metres: np.ndarray, width: int) -> np.ndarray:
    """Return depth with 0 on the far side of each edge, like a structured-light sensor's shadows.

    Args:
        metres: The (H, W) depth.
        width: The horizontal width of the shadows, in pixels.
    """
    nearest = cv2.erode(np.where(metres > 0, metres, np.inf), np.ones((3, 2 * width + 1), np.uint8))
    return metres * (metres < 1.1 * nearest)


def with_noise(metres: np.ndarray, at_one_metre: float, random: np.random.Generator) -> np.ndarray:
    """Return depth with spatially correlated noise that grows with the square of the distance.

    This is how the error of a sensor that triangulates behaves.

    Args:
        metres: The (H, W) depth.
        at_one_metre: The scale of the noise, in metres, at a distance of one metre.
        random: The source of randomness.
    """
    height, width = metres.shape
    coarse = random.standard_normal((height // 4 + 1, width // 4 + 1), np.float32)
    return (metres + at_one_metre * metres**2 * cv2.resize(coarse, (width, height))).clip(0)


def in_poor_light(colour: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    """Return an image as the same exposure would capture it in less light: darker and noisier.

    Args:
        colour: The uint8 image.
        share: The fraction of the light that remains, from 0 to 1.
        random: The source of randomness.
    """
    electrons = share * _FULL_WELL * (colour / np.float32(255)) ** _GAMMA
    deviation = np.sqrt(electrons + _READ_NOISE**2)  # This is shot noise plus read noise.
    electrons += deviation * random.standard_normal(colour.shape, np.float32)
    return (255 * (electrons / _FULL_WELL).clip(0, 1) ** (1 / _GAMMA)).round().astype(np.uint8)
