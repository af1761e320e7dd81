"""The table and plot of `robustness`: SPGNet's Table 4, and more."""

from collections.abc import Mapping, Sequence
from functools import partial
from textwrap import fill
from typing import Any

from matplotlib.figure import Figure

from .blocks import Cell, Number, Plot, Table, best_in_bold, new_figure

ROBUSTNESS_FORMAT = 1

# Perturbation -> the template for a level, the x-axis label, and the level that changes nothing.
_LEVELS = {
    "noise": ("deviation {:g}", "Noise, in normalised depth", 0),
    "shift": ("{:g} px", "Shift, in pixels", 0),
    "holes": ("{:.0%} missing", "Share missing (1 is no depth)", 0),
    "scale": ("×{:g}", "Factor on depth", 1),
    "light": ("{:.0%} of it", "Share of the light", 1),
}

# Model -> (perturbation, level) -> mIoU.
_Scores = dict[str, dict[tuple[str, float | None], float]]


def robustness_blocks(rows: Sequence[Mapping[str, Any]], suffix: str = "") -> tuple[Table, Plot]:
    """Return the table and the plot of each model's mIoU under each perturbation.

    Args:
        rows: The rows that `robustness_rows` returns.
        suffix: Text to append to the file names.
    """
    scores: _Scores = {}
    for row in rows:
        scores.setdefault(row["model"], {})[row["perturbation"], row["level"]] = row["mIoU"]
    lines: list[list[Cell]] = []
    for condition in next(iter(scores.values())):
        kind, level = condition
        cells = best_in_bold([_with_change(model, condition) for model in scores.values()])
        lines.append([kind, None if level is None else _LEVELS[kind][0].format(level), *cells])
    first = rows[0]
    note = (
        f"Per cent on {first['frames']} frames, and in brackets the change from clean frames. "
        f"Only light touches colour. Each perturbation is one draw, seed {first['seed']}."
    )
    name, title = f"robustness{suffix}", f"mIoU with corrupted frames on {first['data']}"
    return (
        Table(name, title, ["Perturbation", "Level", *scores], lines, note),
        Plot(name, "mIoU by perturbation", partial(_draw, scores)),
    )


def _with_change(scores: Mapping[Any, float], condition: tuple[str, float | None]) -> Number:
    """Return a cell with the mIoU under one condition, and its change from clean frames."""
    value = scores[condition]
    if condition[0] == "clean":
        return Number(value, f"{value:.2f}")
    change = value - scores["clean", None]
    return Number(value, f"{value:.2f} ({change:+.2f})", {"change": change})


def _draw(scores: _Scores) -> Figure:
    """Draw mIoU against the level, with one panel for each perturbation."""
    figure = new_figure(13, 3 + 0.2 * (len(scores) // 3))
    grid = figure.subplots(1, len(_LEVELS), sharey=True)
    for axes, (kind, (_, label, neutral)) in zip(grid, _LEVELS.items(), strict=True):
        lines = []
        for model in scores.values():
            points: dict[Any, float] = {neutral: model["clean", None]}
            points |= {level: value for (name, level), value in model.items() if name == kind}
            if kind == "holes":
                points[1] = model["no depth", None]
            lines += axes.plot(*zip(*sorted(points.items()), strict=True), marker="o", markersize=4)
        axes.set_xlabel(label)
        axes.grid()
        if kind == "light":
            axes.set_xscale("log")
    grid[0].set_ylabel("mIoU (%)")
    figure.legend(lines, [fill(name, 55) for name in scores], loc="outside upper center", ncols=3)
    return figure
