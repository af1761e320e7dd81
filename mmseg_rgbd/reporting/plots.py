"""The plots of a comparison: scores by method, by fusion weight and by class, and confusion."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .blocks import Plot, new_figure
from .comparisons import Comparison, Method
from .statistics import Sample
from .tables import setting_of

_HEADLINES = ("mIoU", "mRecall", "OA")
_MAX_METHODS_IN_CLASS_PLOT = 6
_MAX_NAMED_CLASSES = 60


def comparison_plots(comparison: Comparison, suffix: str) -> Iterator[Plot]:
    """Yield the plots of one comparison.

    Scores by method need at least two methods, and scores by fusion weight need methods that differ
    only in those weights. IoU by class and the best method's confusion matrix are always there.

    Args:
        comparison: The methods to plot.
        suffix: Text to append to the plots' file names.
    """
    methods, classes = comparison.methods, comparison.example.scores["classes"]
    if len(methods) > 1:
        note = "Bars are means, and dots are seeds."
        yield Plot(f"methods{suffix}", "Scores by method", partial(_by_method, methods), note)
    for count, family in enumerate(_weight_families(methods), 1):
        name = f"weights{suffix}-{count}" if count > 1 else f"weights{suffix}"
        note = "Runs that differ only in the weights of their sum."
        yield Plot(name, "Scores by fusion weight", partial(_by_weight, family), note)
    best = sorted(methods, key=lambda m: -np.mean(m.values("mIoU")))[:_MAX_METHODS_IN_CLASS_PLOT]
    shown = [method for method in methods if any(method is other for other in best)]
    note = f"The {len(shown)} best methods." if len(shown) < len(methods) else ""
    yield Plot(f"classes{suffix}", "Bars by class", partial(_by_class, shown, classes), note)
    title = f"Confusion matrix of {comparison.best.label}"
    note = "Each row is a true class's pixels, in per cent, over all seeds."
    yield Plot(f"confusion{suffix}", title, partial(_confusion, comparison.best, classes), note)


def _by_method(methods: Sequence[Method]) -> Figure:
    """Draw each method's mean scores as bars, and its seeds' scores as dots."""
    labels = [fill(method.label, 45) for method in methods]
    lines = max(label.count("\n") for label in labels) + 2
    figure = new_figure(11, 0.7 + 0.17 * lines * len(methods))
    rows = range(len(methods))
    for axes, score in zip(figure.subplots(1, 3, sharey=True), _HEADLINES, strict=True):
        values = [method.values(score) for method in methods]
        axes.barh(rows, [np.mean(seeds) for seeds in values], color="#9dbfdf")
        for row, seeds in enumerate(values):
            axes.plot(seeds, [row] * len(seeds), "k.", markersize=4)
            mean = f"{np.mean(seeds):.2f}"
            axes.annotate(mean, (max(seeds), row), (5, 0), textcoords="offset points", va="center")
        axes.margins(x=0.2)
        axes.set(xlabel=f"{score} (%)", ylim=(len(methods) - 0.5, -0.5))
        axes.set_yticks(rows, labels)
    return figure


def _by_class(methods: Sequence[Method], classes: Sequence[str]) -> Figure:
    """Draw each class's mean IoU, with one bar for each method."""
    figure = new_figure(11, 4.2)
    axes, width = figure.subplots(), 0.8 / len(methods)
    places = np.arange(len(classes))
    bars: list[Any] = []
    for place, method in enumerate(methods):
        means = [sample.mean if sample else np.nan for sample in method.class_iou()]
        bars.append(axes.bar(places + (place + 0.5) * width - 0.4, means, width))
    if len(classes) <= _MAX_NAMED_CLASSES:
        axes.set_xticks(places, classes, rotation=60, ha="right", rotation_mode="anchor")
    axes.set(ylabel="IoU (%)", xlim=(-0.6, len(classes) - 0.4))
    axes.grid(axis="y")
    labels = [fill(method.label, 55) for method in methods]
    figure.legend(bars, labels, loc="outside upper center", ncols=3)
    return figure


def _confusion(method: Method, classes: Sequence[str]) -> Figure:
    """Draw the confusion matrix summed over seeds, with each row normalised to 100 %."""
    counts = np.sum([result.scores["confusion_matrix"] for result in method.results], 0)
    side = min(3.5 + 0.13 * len(classes), 11)
    figure = new_figure(side + 1, side)
    axes = figure.subplots()
    percent = 100 * counts / np.maximum(counts.sum(1, keepdims=True), 1)
    image = axes.imshow(percent, "Blues", vmin=0, vmax=100, interpolation="none")
    figure.colorbar(image, shrink=0.6)
    if len(classes) <= _MAX_NAMED_CLASSES:
        axes.set_xticks(range(len(classes)), classes, rotation=90)
        axes.set_yticks(range(len(classes)), classes)
    axes.set(xlabel="Prediction", ylabel="Truth")
    return figure


def _weight_families(methods: Sequence[Method]) -> list[list[Method]]:
    """Return the groups of methods that differ only in the weights of DDNet's weighted sum."""
    families = defaultdict(list)
    for method in methods:
        if all(isinstance(weight, int | float) for weight in _weights(method)):
            ends = (".fuse.rgb_weight", ".fuse.depth_weight")
            rest = sorted(item for item in method.settings.items() if not item[0].endswith(ends))
            families[repr(rest)].append(method)
    return [family for family in families.values() if len({_weights(m) for m in family}) > 1]


def _weights(method: Method) -> tuple[object, object]:
    """Return the method's colour weight α and depth weight β, or None where it has none."""
    return setting_of(method, "Alpha"), setting_of(method, "Beta")


def _by_weight(methods: Sequence[Method]) -> Figure:
    """Draw the scores against one fusion weight, with one line for each value of the other."""
    figure = new_figure(11, 3.2)
    for axes, score in zip(figure.subplots(1, 3), _HEADLINES, strict=True):
        lines = defaultdict(list)
        for method in methods:
            (alpha, beta), sample = _weights(method), Sample.of(method.values(score))
            point = (sample.mean, sample.deviation or 0)
            lines[f"α varies, β = {beta:g}"].append((alpha, *point))
            lines[f"β varies, α = {alpha:g}"].append((beta, *point))
        drawn = {label: points for label, points in lines.items() if len(points) > 1} or lines
        for label, points in sorted(drawn.items()):
            axes.errorbar(*zip(*sorted(points), strict=True), marker="o", capsize=2, label=label)
        axes.set(xlabel="α weights colour, β depth", ylabel=f"{score} (%)")
        axes.grid()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
