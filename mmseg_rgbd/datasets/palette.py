"""Colours for classes."""

from matplotlib import colormaps


def distinct_colours(count: int) -> list[list[int]]:
    """Up to 60 RGB colours. The first classes, which tend to be the largest, differ the most."""
    paired, darks, brights = (
        colormaps[name](range(20), bytes=True)[:, :3].tolist()
        for name in ("tab20", "tab20b", "tab20c")
    )
    return [*paired[::2], *paired[1::2], *darks, *brights][:count]
