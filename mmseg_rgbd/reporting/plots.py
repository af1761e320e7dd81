"""A comparison's figures."""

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
from .tables import trait

_HEADLINES = ("mIoU", "mRecall", "OA")
_METHODS_BY_CLASS = 6
_CLASSES_WITH_NAMES = 60


def comparison_plots(comparison: Comparison, suffix: str) -> Iterator[Plot]:
    methods, classes = comparison.methods, comparison.example.scores["classes"]
    if len(methods) > 1:
        note = "Bars are means, and dots are seeds."
        yield Plot(f"methods{suffix}", "Scores by method", partial(_by_method, methods), note)
    for count, family in enumerate(_weight_families(methods)):
        name = f"weights{suffix}" + f"-{count + 1}" * bool(count)
        note = "Runs that differ only in the weights of their sum."
        yield Plot(name, "Scores by fusion weight", partial(_by_weight, family), note)
    best = sorted(methods, key=lambda m: -np.mean(m.values("mIoU")))[:_METHODS_BY_CLASS]
    shown = [method for method in methods if any(method is other for other in best)]
    note = f"The {len(shown)} best methods." if len(shown) < len(methods) else ""
    yield Plot(f"classes{suffix}", "Bars by class", partial(_by_class, shown, classes), note)
    yield Plot(
        f"confusion{suffix}",
        f"Confusion matrix of {comparison.best.label}",
        partial(_confusion, comparison.best, classes),
        "Each row is a true class's pixels, in per cent, over all seeds.",
    )


def _by_method(methods: Sequence[Method]) -> Figure:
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
    figure = new_figure(11, 4.2)
    axes, width = figure.subplots(), 0.8 / len(methods)
    bars: list[Any] = []
    for place, method in enumerate(methods):
        means = [sample.mean if sample else np.nan for sample in method.class_iou()]
        bars.append(axes.bar(np.arange(len(classes)) + (place + 0.5) * width - 0.4, means, width))
    if len(classes) <= _CLASSES_WITH_NAMES:
        axes.set_xticks(
            range(len(classes)), classes, rotation=60, ha="right", rotation_mode="anchor"
        )
    axes.set(ylabel="IoU (%)", xlim=(-0.6, len(classes) - 0.4))
    axes.grid(axis="y")
    labels = [fill(method.label, 55) for method in methods]
    figure.legend(bars, labels, loc="outside upper center", ncols=3)
    return figure


def _confusion(method: Method, classes: Sequence[str]) -> Figure:
    counts = np.sum([result.scores["confusion_matrix"] for result in method.results], 0)
    side = min(3.5 + 0.13 * len(classes), 11)
    figure = new_figure(side + 1, side)
    axes = figure.subplots()
    shares = 100 * counts / np.maximum(counts.sum(1, keepdims=True), 1)
    image = axes.imshow(shares, "Blues", vmin=0, vmax=100, interpolation="none")
    figure.colorbar(image, shrink=0.6)
    if len(classes) <= _CLASSES_WITH_NAMES:
        axes.set_xticks(range(len(classes)), classes, rotation=90)
        axes.set_yticks(range(len(classes)), classes)
    axes.set(xlabel="Prediction", ylabel="Truth")
    return figure


def _weight_families(methods: Sequence[Method]) -> list[list[Method]]:
    families = defaultdict(list)
    for method in methods:
        if all(isinstance(trait(method, name), int | float) for name in ("Alpha", "Beta")):
            ends = (".fuse.rgb_weight", ".fuse.depth_weight")
            rest = sorted(item for item in method.settings.items() if not item[0].endswith(ends))
            families[repr(rest)].append(method)
    return [family for family in families.values() if len({_weights(m) for m in family}) > 1]


def _weights(method: Method) -> tuple[object, object]:
    return trait(method, "Alpha"), trait(method, "Beta")


def _by_weight(methods: Sequence[Method]) -> Figure:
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
