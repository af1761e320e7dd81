"""The papers' tables and figures, from work folders."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import UserError, first_few
from ..evaluation.scores import EXTRA_NAMES, SCORE_NAMES
from .blocks import Block, Cell, Section, mean_and_deviation
from .comparisons import Comparison, Method, compare, protocol
from .costs import cost_tables
from .curves import training_blocks
from .plots import comparison_plots
from .results import Rows, read_saved
from .robustness import robustness_blocks
from .tables import class_table, difference_table, score_tables


class Report:
    """The tables and plots of saved results, which `document_files` writes from `blocks`.

    Args:
        sources: Result files, and folders to search for them at any depth.
        baseline: The label of the method that differences are measured from. By default, and in a
            comparison that lacks it, they are measured from the best method.
    """

    def __init__(self, sources: Sequence[str | Path], *, baseline: str | None = None) -> None:
        saved = read_saved(sources)
        self.comparisons = compare(saved.results)
        self.baseline = baseline
        labels = sorted({m.label for comparison in self.comparisons for m in comparison.methods})
        if baseline is not None and baseline not in labels:
            raise UserError(f"No method is named {baseline}. Choose from {first_few(labels, 9)}.")

        self.blocks: list[Block] = []
        for comparison, suffix in zip(self.comparisons, _suffixes(self.comparisons), strict=True):
            self.blocks += self._compared(comparison, suffix)
        for rows, suffix in zip(saved.robustness, _suffixes(saved.robustness), strict=True):
            self.blocks += [Section("Robustness"), *robustness_blocks(rows, suffix)]
        for rows, suffix in zip(saved.profiles, _suffixes(saved.profiles), strict=True):
            self.blocks += [Section("Cost"), *cost_tables(rows, suffix, self._scores_of(rows))]
        self.blocks += training_blocks(saved.results)

    def as_json(self) -> Rows:
        """Return one row for each method of each comparison, with its mean and per-seed scores."""
        return [
            {"table": table, "data": comparison.title, **_summary(method)}
            for table, comparison in enumerate(self.comparisons, 1)
            for method in comparison.methods
        ]

    def _compared(self, comparison: Comparison, suffix: str) -> Iterator[Block]:
        """Yield the section, tables and plots of one comparison."""
        first, own = protocol(self.comparisons[0].example), protocol(comparison.example)
        unequal = ", ".join(name for name in own if own[name] != first[name])
        note = f"Not ranked with the first table, as these differ: {unequal}." if unequal else ""
        yield Section(comparison.title, note)
        yield from score_tables(comparison, suffix)
        if comparison.is_ranked:
            if len(comparison.methods) > 1:
                named = (m for m in comparison.methods if m.label == self.baseline)
                yield difference_table(comparison, next(named, comparison.best), suffix)
            yield from comparison_plots(comparison, suffix)
        yield class_table(comparison, suffix)

    def _scores_of(self, profile: Rows) -> dict[str, Sequence[Cell]]:
        """Return an mIoU column for the cost table from each comparison with a profiled model."""
        columns: dict[str, Sequence[Cell]] = {}
        for table, comparison in enumerate(self.comparisons, 1):
            methods = [_profiled(comparison, row) for row in profile]
            if any(methods):
                title = f"mIoU, {comparison.title}"
                cells = [mean_and_deviation(m.sample("mIoU") if m else None) for m in methods]
                columns[f"{title} ({table})" if title in columns else title] = cells
        return columns


def _summary(method: Method) -> dict[str, Any]:
    samples = {name: s for name in (*SCORE_NAMES, *EXTRA_NAMES) if (s := method.sample(name))}
    return {
        "method": method.label,
        **{name: sample.mean for name, sample in samples.items()},
        "deviation": {name: sample.deviation for name, sample in samples.items()},
        "seeds": [result.run.get("seed") for result in method.results],
        "by_seed": {name: method.values(name) for name in samples},
    }


def _profiled(comparison: Comparison, row: dict[str, Any]) -> Method | None:
    """Return the method that has the config name and parameter count of a `profile` row."""
    for method in comparison.methods:
        if (method.label, method.run.get("parameters")) == (row["config"], row["parameters"]):
            return method
    return None


def _suffixes(items: Sequence[object]) -> list[str]:
    """Return the file name suffixes "", "_2", "_3" and so on, one for each item."""
    return [f"_{place + 1}" if place else "" for place in range(len(items))]
