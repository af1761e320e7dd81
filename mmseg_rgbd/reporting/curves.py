"""Unsmoothed loss by epoch: SPGNet's Figure 5."""

import math
from collections.abc import Sequence
from functools import partial
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .blocks import Block, Cell, Number, Plot, Section, Table, new_figure, number
from .comparisons import by_run, methods_of
from .results import Result

_PLOTS_PER_ROW = 4
_COLOURS = {"training": "C0", "validation": "C1"}

# Stage -> (epoch, loss) points.
_Curves = dict[str, list[tuple[float, float]]]


def training_blocks(results: Sequence[Result]) -> list[Block]:
    """Return a report's section on training: the loss curves, and a table of each run's progress.

    The list is empty if no result records its training.

    Args:
        results: The results of all checkpoints of all runs, oldest first.
    """
    runs = {}
    for run in by_run(results):
        latest = max(reversed(run), key=lambda result: result.run["iteration"])
        runs[latest.path] = latest, _curves(latest, run)
    if not runs:
        return []
    methods = methods_of([latest for latest, _ in runs.values()], scoring_matters=False)
    curves = {m.label: [runs[result.path][1] for result in m.results] for m in methods}
    rows = [
        [method.label, *_progress(result)]
        for method in methods
        for result in sorted(method.results, key=lambda result: result.run["seed"])
    ]
    columns = ["Method", "Seed", "Parameters (M)", "Iterations", "Last training loss", "Folder"]
    note = "A run that stopped short has a score above only if one of its checkpoints was tested."
    plot_note = (
        "Each line is a seed. Training loss is the mean of each epoch's steps, with augmentation; "
        "validation loss is plain cross-entropy."
    )
    plot = Plot("loss", "Loss by epoch", partial(_draw, curves), plot_note)
    return [Section("Training"), plot, Table("runs", "Runs", columns, rows, note)]


def _progress(result: Result) -> list[Cell]:
    run = result.run
    return [
        number(run["seed"], 0),
        number(run["parameters"] / 1e6),
        Number(run["iteration"], f"{run['iteration']} of {run['iterations']}"),
        number(run["epoch_loss"][-1], 3),
        "/".join(result.path.parent.parent.parts[-2:]),
    ]


def _curves(latest: Result, run: Sequence[Result]) -> _Curves:
    """Return one run's training losses from its latest result, and its validation losses."""
    steps, done = latest.run["iterations_per_epoch"], latest.run["iteration"]
    losses = enumerate(latest.run["epoch_loss"], 1)
    training = [(min(epoch, done / steps), loss) for epoch, loss in losses if loss is not None]
    scored = [result for result in run if result.is_validation and "Loss" in result.scores]
    validation = {result.run["iteration"] / steps: result.scores["Loss"] for result in scored}
    return {"training": training, "validation": sorted(validation.items())}


def _draw(methods: dict[str, list[_Curves]]) -> Figure:
    """Draw one panel for each method, with one line for each seed and stage."""
    columns, rows = min(len(methods), _PLOTS_PER_ROW), math.ceil(len(methods) / _PLOTS_PER_ROW)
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
