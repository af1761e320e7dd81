"""Draws frames, depth maps and label maps. Every picture is an (H, W, 3) uint8 RGB array."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps, font_manager
from PIL import Image, ImageDraw, ImageFont

Palette = Sequence[Sequence[int]]

# A class that covers less than this fraction of the frame is left out of the legend.
_MIN_LEGEND_FRACTION = 0.001


def paint_labels(indices: np.ndarray, palette: Palette) -> np.ndarray:
    """Return a picture of a label map, with ignored pixels in black.

    Args:
        indices: The (H, W) class indices, from 0 to 255.
        palette: Each class's RGB colour.
    """
    table = np.zeros((256, 3), np.uint8)
    table[: len(palette)] = palette
    return table[indices]


def paint_depth(metres: np.ndarray) -> np.ndarray:
    """Return a picture of a depth map: yellow is near, purple is far, and holes are black.

    Args:
        metres: The (H, W) depth, 0 where missing. An (H, W, C) image from 0 to 1, such as HHA, is
            shown in its own colours.
    """
    if metres.ndim == 3:
        return (255 * metres[..., np.arange(3) % metres.shape[2]]).round().astype(np.uint8)
    valid = metres > 0
    near, far = (metres[valid].min(), metres.max()) if valid.any() else (0, 0)
    picture = colormaps["viridis_r"]((metres - near) / max(far - near, 1e-6), bytes=True)
    return picture[..., :3] * valid[..., None]


def paint_heat(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Return a heat map that runs from black to bright yellow.

    Args:
        values: The (H, W) values.
        low: The value at and below which a pixel is black.
        high: The value at and above which a pixel is brightest.
    """
    return colormaps["inferno"]((values - low) / max(high - low, 1e-6), bytes=True)[..., :3]


def overlay(
    rgb: np.ndarray, indices: np.ndarray, classes: Sequence[str], palette: Palette
) -> np.ndarray:
    """Return the frame tinted by class, with a legend to its right.

    Args:
        rgb: The colour image.
        indices: The (H, W) class indices.
        classes: The class names.
        palette: Each class's RGB colour.
    """
    return with_legend(tinted(rgb, indices, palette), [indices], classes, palette)


def tinted(rgb: np.ndarray, indices: np.ndarray, palette: Palette) -> np.ndarray:
    """Return a blend of 40 % colour image and 60 % class colours.

    Args:
        rgb: The colour image.
        indices: The (H, W) class indices.
        palette: Each class's RGB colour.
    """
    labels = Image.fromarray(paint_labels(indices, palette))
    return np.asarray(Image.blend(Image.fromarray(rgb), labels, 0.6))


def with_depth_edges(rgb: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Return the frame with green pixels wherever depth jumps by more than 3 %.

    Args:
        rgb: The colour image.
        depth: The (H, W) depth in metres, or an (H, W, C) image from 0 to 1 that replaces it. In an
            image, an edge is a jump of 0.03 in the mean of the channels.
    """
    values = np.log(np.where(depth > 0, depth, np.nan)) if depth.ndim == 2 else depth.mean(2)
    down, across = (np.diff(values, axis=axis, append=np.nan) for axis in (0, 1))
    is_edge = np.hypot(down, across) > 0.03
    return np.where(is_edge[..., None], np.array([0, 255, 0], np.uint8), rgb)


def panel_row(panels: Mapping[str, np.ndarray], height: int) -> np.ndarray:
    """Return pictures side by side, each under its title.

    Args:
        panels: The pictures, by title.
        height: The height in pixels to which each picture is resized.
    """
    font = _font(height)
    line = int(1.6 * font.size)
    tiles = []
    for title, picture in panels.items():
        width = max(round(picture.shape[1] * height / picture.shape[0]), 1)
        tile = Image.new("RGB", (width + 4, line + height), "white")
        resized = Image.fromarray(picture).resize((width, height), Image.Resampling.NEAREST)
        tile.paste(resized, (2, line))
        ImageDraw.Draw(tile).text((2, line // 2), title, "black", font, anchor="lm")
        tiles.append(np.asarray(tile))
    return np.hstack(tiles)


def stacked(rows: Sequence[np.ndarray]) -> np.ndarray:
    """Return pictures one above another, with the narrower ones padded in white on the right.

    Args:
        rows: The pictures, from top to bottom.
    """
    width = max(row.shape[1] for row in rows)
    white = [np.full((len(row), width - row.shape[1], 3), 255, np.uint8) for row in rows]
    return np.vstack([np.hstack(pair) for pair in zip(rows, white, strict=True)])


def with_legend(
    picture: np.ndarray,
    maps: Sequence[np.ndarray],
    classes: Sequence[str],
    palette: Palette,
    *,
    panel_rows: int = 1,
) -> np.ndarray:
    """Return the picture with a legend to its right, which lists the largest classes first.

    Args:
        picture: The picture.
        maps: The (H, W) class indices that it shows. The legend lists the classes that cover at
            least 0.1 % of any of them.
        classes: The class names.
        palette: Each class's RGB colour.
        panel_rows: How many rows of panels the picture has. The font is sized for one row.
    """
    areas = np.max([np.bincount(m.ravel(), minlength=256) / m.size for m in maps], axis=0)
    order = np.argsort(-areas[: len(classes)], kind="stable")
    shown = [index for index in order if areas[index] >= _MIN_LEGEND_FRACTION]

    height, width = picture.shape[:2]
    font = _font(height // panel_rows)
    line = int(1.5 * font.size)
    rows = max(height // line, 1)
    # Columns fit the longest of all class names, so that their width is the same in every frame.
    column = int(max(font.getlength(name) for name in classes)) + 2 * line
    canvas = Image.new("RGB", (width + column * math.ceil(len(shown) / rows), height), "white")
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
