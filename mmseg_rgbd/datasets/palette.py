"""Colours for classes."""

import numpy as np
from matplotlib import colormaps


def distinct_colours(count: int) -> list[list[int]]:
    """Return an RGB colour for each class, with values from 0 to 255.

    The first classes, which tend to be the largest, get the colours that differ the most.

    Args:
        count: The number of classes.
    """
    paired, darks, brights = (
        colormaps[name](range(20), bytes=True)[:, :3].tolist()
        for name in ("tab20", "tab20b", "tab20c")
    )
    chosen = [*paired[::2], *paired[1::2], *darks, *brights]
    return [*chosen, *np.random.default_rng(0).integers(256, size=(count, 3)).tolist()][:count]
