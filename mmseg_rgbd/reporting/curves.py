"""Unsmoothed loss by epoch: SPGNet's Figure 5."""

from collections.abc import Sequence
from functools import partial
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .blocks import Block, Cell, Number, Plot, Section, Table, new_figure, number
from .comparisons import by_run, methods_of
from .results import Result

_COLUMNS = 4
_COLOURS = {"training": "C0", "validation": "C1"}

# Stage -> (epoch, loss) points.
_Curves = dict[str, list[tuple[float, float]]]


def training_blocks(results: Sequence[Result]) -> list[Block]:
    runs = {}
    for run in by_run(results):
        furthest = max(reversed(run), key=lambda result: result.run["iteration"])
        runs[furthest.path] = furthest, _curves(furthest, run)
    if not runs:
        return []
    methods = methods_of([furthest for furthest, _ in runs.values()], scoring_matters=False)
    curves = {m.label: [runs[result.path][1] for result in m.results] for m in methods}
    rows = [
        [method.label, *_progress(result)]
        for method in methods
        for result in sorted(method.results, key=lambda result: result.run["seed"])
    ]
    columns = ["Method", "Seed", "Parameters (M)", "Iterations", "Last training loss", "Folder"]
    note = "A run that stopped short has a score above only if one of its checkpoints was tested."
    return [
        Section("Training"),
        Plot(
            "loss",
            "Loss by epoch",
            partial(_draw, curves),
            "A line a seed. Training loss is the mean of each epoch's steps, with augmentation; "
            "validation loss is plain cross-entropy.",
        ),
        Table("runs", "Runs", columns, rows, note),
    ]


def _progress(result: Result) -> list[Cell]:
    run = result.run
    return [
        number(run["seed"], 0),
        number(run["parameters"] / 1e6),
        Number(run["iteration"], f"{run['iteration']} of {run['iterations']}"),
        number(run["epoch_loss"][-1], 3),
        "/".join(result.path.parent.parent.parts[-2:]),
    ]


def _curves(furthest: Result, run: Sequence[Result]) -> _Curves:
    steps, done = furthest.run["iterations_per_epoch"], furthest.run["iteration"]
    training = [
        (min(epoch, done / steps), loss)
        for epoch, loss in enumerate(furthest.run["epoch_loss"], 1)
        if loss is not None
    ]
    validation = {
        result.run["iteration"] / steps: result.scores["Loss"]
        for result in run
        if result.is_validation and "Loss" in result.scores
    }
    return {"training": training, "validation": sorted(validation.items())}


def _draw(methods: dict[str, list[_Curves]]) -> Figure:
    columns, rows = min(len(methods), _COLUMNS), -(-len(methods) // _COLUMNS)
    figure = new_figure(max(2.75 * columns, 5), 0.4 + 2.5 * rows)
    grid = np.ravel(figure.subplots(rows, columns, sharey=True))
    lines = {}
    for axes, (label, seeds) in zip(grid, methods.items(), strict=False):
        for curves in seeds:
            for stage, points in curves.items():
                if points:
                    x, y = zip(*points, strict=True)
                    marker = "." if len(points) < 30 else ""
                    (lines[stage],) = axes.plot(x, y, _COLOURS[stage], marker=marker, linewidth=1)
        axes.set_title(fill(label, 36), fontsize="medium")
        axes.set_xlabel("Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.grid()
    for axes in grid[len(methods) :]:
        axes.remove()
    figure.supylabel("Loss", fontsize="medium")
    figure.legend(list(lines.values()), list(lines), loc="outside upper center", ncols=2)
    return figure
