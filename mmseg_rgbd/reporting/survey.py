"""Presents what `check` found in a data set, as text, as JSON and as a contact sheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..datasets.palette import distinct_colours
from ..datasets.survey import Survey
from ..errors import FindingsError, first_few
from ..files.depth import read_pair
from ..files.images import read_label, resized_nearest
from .blocks import Table, number
from .drawing import paint_depth, panel_row, stacked, tinted, with_depth_edges, with_legend
from .formats import as_text

CHECK_FORMAT = 1
_MAX_SIMILAR_MESSAGES = 5
_SHEET_ROWS, _PANEL_HEIGHT = 6, 270


def as_json(survey: Survey) -> dict[str, Any]:
    """Return the statistics, problems and warnings that `check --json` writes.

    Args:
        survey: What was found in the data set.
    """
    frames = survey.frames.values()
    return {
        "format": CHECK_FORMAT,
        "frames": len(frames),
        "splits": {split: len(names) for split, names in survey.splits.items()},
        "sizes": Counter(f"{f.size[1]}x{f.size[0]}" for f in frames if f.size),
        "median_metres": _min_median_max([frame.median for frame in frames]),
        "hole_share": _min_median_max([frame.holes for frame in frames]),
        "classes": list(survey.classes),
        "pixels": {split: counts.tolist() for split, counts in survey.class_pixels().items()},
        "problems": survey.problems,
        "warnings": survey.warnings,
    }


def summary(survey: Survey) -> str:
    """Return the text that `check` prints: frame counts, depth ranges, classes and warnings.

    Args:
        survey: What was found in the data set.
    """
    facts = as_json(survey)
    splits = "".join(f", {count} in {split}" for split, count in facts["splits"].items())
    sizes = first_few([f"{size} ({count})" for size, count in facts["sizes"].most_common()])
    lines = [f"Frames: {facts['frames']}{splits}", f"Sizes: {sizes}"]
    if facts["median_metres"]:
        lines.append("A frame's median depth: {0:.2f} to {2:.2f} m".format(*facts["median_metres"]))
        lines.append("Holes: {0:.0%} to {2:.0%}, typically {1:.0%}".format(*facts["hole_share"]))
    percent = [100 * np.divide(counts, max(sum(counts), 1)) for counts in facts["pixels"].values()]
    rows = [[name, *map(number, row)] for name, *row in zip(survey.classes, *percent, strict=True)]
    if rows:
        title = "Share of the labelled pixels (%)"
        lines.append(as_text(Table("classes", title, ["Class", *facts["pixels"]], rows)))
    return "\n".join([*lines, *(f"warning: {line}" for line in shortened(survey.warnings))])


def shortened(messages: Sequence[str]) -> list[str]:
    """Return at most five messages of each kind, and a count of the rest.

    Messages are of one kind if their last sentence, the fix, is the same apart from numbers. A
    mistake that is repeated in every frame then hides no other.

    Args:
        messages: The problems or warnings.
    """
    by_fix = defaultdict(list)
    for message in messages:
        by_fix[re.sub(r"\d+", "", message.rpartition(". ")[2])].append(message)
    lines = []
    for alike in by_fix.values():
        lines += alike[:_MAX_SIMILAR_MESSAGES]
        if len(alike) > _MAX_SIMILAR_MESSAGES:
            lines.append(f"... and {len(alike) - _MAX_SIMILAR_MESSAGES} more like these.")
    return lines


def contact_sheet(survey: Survey) -> np.ndarray | None:
    """Return an (H, W, 3) uint8 RGB picture of up to six valid frames from across the data set.

    Each row shows a frame's colour, depth, depth edges and labels. The result is None if no frame
    is both complete and free of problems, or if there are not 1 to 255 classes.

    Args:
        survey: What was found in the data set.
    """
    valid = [f for f in survey.frames.values() if len(f.paths) == 3 and not f.problems]
    if not valid or not 0 < len(survey.classes) < 256:
        return None
    palette, rows, maps = distinct_colours(len(survey.classes)), [], []
    for index in np.unique(np.linspace(0, len(valid) - 1, _SHEET_ROWS).astype(int)):
        paths = valid[index].paths
        colour, depth = read_pair(paths["rgb"], paths["depth"], survey.form)
        indices = survey.coding.to_indices(read_label(paths["label"]), paths["label"])
        size = _PANEL_HEIGHT, max(_PANEL_HEIGHT * colour.shape[1] // colour.shape[0], 1)
        colour, depth, indices = (resized_nearest(m, size) for m in (colour, depth, indices))
        panels = {
            f"RGB, {valid[index].name}": colour,
            "Depth": paint_depth(depth),
            "Depth's edges, which should follow objects": with_depth_edges(colour, depth),
            "Label": tinted(colour, indices, palette),
        }
        rows.append(panel_row(panels, _PANEL_HEIGHT))
        maps.append(indices)
    return with_legend(stacked(rows), maps, survey.classes, palette, panel_rows=len(rows))


def _min_median_max(values: Sequence[float | None]) -> list[float] | None:
    """Return the minimum, median and maximum of the known values, or None if there are none."""
    known = [value for value in values if value is not None]
    return np.percentile(known, [0, 50, 100]).tolist() if known else None


def require_sound(survey: Survey) -> None:
    """Raise a FindingsError if the data set has problems, listing a few of each kind.

    Args:
        survey: What was found in the data set.
    """
    if count := len(survey.problems):
        title = f"{survey.root} has {count} {'problems' if count > 1 else 'problem'}."
        raise FindingsError("\n".join([title, *shortened(survey.problems)]), as_json(survey))
