"""Pictures of frames and their labels. All are (H, W, 3) uint8 RGB."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps, font_manager
from PIL import Image, ImageDraw, ImageFont

Palette = Sequence[Sequence[int]]

# A class with less of the frame than this is too small to find by its colour.
_LEGEND_SHARE = 0.001


def paint_labels(indices: np.ndarray, palette: Palette) -> np.ndarray:
    """Colour class indices; ignored pixels are black."""
    table = np.zeros((256, 3), np.uint8)
    table[: len(palette)] = palette
    return table[indices]


def paint_depth(metres: np.ndarray) -> np.ndarray:
    """Near is yellow, far is purple, and holes are black. A picture is shown as it is."""
    if metres.ndim == 3:
        return (255 * metres[..., np.arange(3) % metres.shape[2]]).round().astype(np.uint8)
    valid = metres > 0
    near, far = (metres[valid].min(), metres.max()) if valid.any() else (0, 0)
    picture = colormaps["viridis_r"]((metres - near) / max(far - near, 1e-6), bytes=True)
    return picture[..., :3] * valid[..., None]


def paint_heat(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Black at `low` and below, bright at `high` and above."""
    return colormaps["inferno"]((values - low) / max(high - low, 1e-6), bytes=True)[..., :3]


def overlay(
    rgb: np.ndarray, indices: np.ndarray, classes: Sequence[str], palette: Palette
) -> np.ndarray:
    """The frame tinted by class, with a legend to its right."""
    return with_legend(tinted(rgb, indices, palette), [indices], classes, palette)


def tinted(rgb: np.ndarray, indices: np.ndarray, palette: Palette) -> np.ndarray:
    labels = Image.fromarray(paint_labels(indices, palette))
    return np.asarray(Image.blend(Image.fromarray(rgb), labels, 0.6))


def with_depth_edges(rgb: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """The frame, in green wherever depth, or a picture in its place, jumps by 3 %."""
    values = np.log(np.where(depth > 0, depth, np.nan)) if depth.ndim == 2 else depth.mean(2)
    down, across = (np.diff(values, axis=axis, append=np.nan) for axis in (0, 1))
    return np.where(
        (np.hypot(down, across) > 0.03)[..., None], np.array([0, 255, 0], np.uint8), rgb
    )


def panel_row(panels: Mapping[str, np.ndarray], height: int) -> np.ndarray:
    """Pictures side by side at one height, each under its title."""
    font = _font(height)
    line = int(1.6 * font.size)
    tiles = []
    for title, picture in panels.items():
        width = max(round(picture.shape[1] * height / picture.shape[0]), 1)
        tile = Image.new("RGB", (width + 4, line + height), "white")
        tile.paste(
            Image.fromarray(picture).resize((width, height), Image.Resampling.NEAREST), (2, line)
        )
        ImageDraw.Draw(tile).text((2, line // 2), title, "black", font, anchor="lm")
        tiles.append(np.asarray(tile))
    return np.hstack(tiles)


def stacked(rows: Sequence[np.ndarray]) -> np.ndarray:
    """Pictures one above another, with white to the right of the narrower."""
    width = max(row.shape[1] for row in rows)
    margins = [((0, 0), (0, width - row.shape[1]), (0, 0)) for row in rows]
    return np.vstack(
        [np.pad(*pair, constant_values=255) for pair in zip(rows, margins, strict=True)]
    )


def with_legend(
    picture: np.ndarray,
    maps: Sequence[np.ndarray],
    classes: Sequence[str],
    palette: Palette,
    *,
    panel_rows: int = 1,
) -> np.ndarray:
    """Add the names of the classes seen in `maps`, largest first, in columns to the right."""
    shares = np.max([np.bincount(m.ravel(), minlength=256) / m.size for m in maps], axis=0)
    order = np.argsort(-shares[: len(classes)], kind="stable")
    shown = [index for index in order if shares[index] >= _LEGEND_SHARE]

    height, width = picture.shape[:2]
    font = _font(height // panel_rows)
    line = int(1.5 * font.size)
    rows = max(height // line, 1)
    # As wide as the longest name of all, so that a sequence's pictures keep one size.
    column = int(max(font.getlength(name) for name in classes)) + 2 * line
    canvas = Image.new("RGB", (width + column * -(-len(shown) // rows), height), "white")
    canvas.paste(Image.fromarray(picture))
    draw = ImageDraw.Draw(canvas)
    for place, index in enumerate(shown):
        x, y = width + place // rows * column + line // 3, place % rows * line
        draw.rectangle((x, y + 3, x + line - 5, y + line - 2), tuple(palette[index]), "black")
        draw.text((x + line, y + line // 2), classes[index], "black", font, anchor="lm")
    return np.asarray(canvas)


def _font(picture_height: int) -> ImageFont.FreeTypeFont:
    size = int(np.clip(picture_height // 34, 12, 48))
    return ImageFont.truetype(str(font_manager.findfont("DejaVu Sans")), size)
