"""A comparison's tables: SPGNet's Tables 2, 3 and 5, and DDNet's Tables 1 to 4."""

from collections.abc import Iterator, Sequence

from ..evaluation.scores import EXTRA_NAMES, SCORE_NAMES
from .blocks import Cell, Number, Table, best_in_bold, mean_and_deviation, number
from .comparisons import Comparison, Method, name_of_frames
from .statistics import Sample, welch

# Column title -> endings of the config keys that it shows. It appears only if the methods differ.
_SETTINGS = {
    "RGB backbone": ("backbone.rgb.name", "backbone.rgb.type"),
    "Depth backbone": ("backbone.depth.name", "backbone.depth.type"),
    "Correction": (".correct.type",),
    "Fusion": (".fuse.type",),
    "Alpha": (".fuse.rgb_weight",),
    "Beta": (".fuse.depth_weight",),
    "PPM": ("decode_head.pool_scales",),
    "Epochs": ("train_cfg.max_epochs",),
}
_TESTED = ("mIoU", "mF1")  # The scores whose differences get a significance test.


def setting_of(method: Method, title: str) -> object:
    """Return the value of one of a method's main settings, or None if it has no such setting.

    Args:
        method: The method.
        title: The title of the setting's column, such as "Fusion" or "Alpha".
    """
    settings = method.settings.items()
    return next((v for end in _SETTINGS[title] for key, v in settings if key.endswith(end)), None)


def conditions_of(comparison: Comparison) -> str:
    """Return a few sentences that say how the methods were trained and scored.

    Args:
        comparison: The methods.
    """
    result = comparison.example
    size, training = result.scores.get("label_size"), result.run.get("frames")
    absent = "score 0" if result.scores["absent_classes"] == "zero" else "are skipped"
    trained = "Not ranked: these results do not record their training, so they may not compare"
    if training:
        trained = f"Trained on {name_of_frames(training)}, {training['count']} frames"
    scored = f"Scored on {result.scores.get('frames')} frames"
    if size:
        scored += f" at {size[1]}×{size[0]}"
    if result.scoring.get("inference", {}).get("stride"):
        scored += " by sliding window"
    return f"{trained}. {scored}. Absent classes {absent}."


def score_tables(comparison: Comparison, suffix: str) -> Iterator[Table]:
    """Yield the table of main scores, and one of boundary and size scores if any method has them.

    Args:
        comparison: The methods, each of which gets a row.
        suffix: Text to append to the tables' file names.
    """
    methods = comparison.methods
    about: dict[str, Sequence[Cell]] = {"Method": [method.label for method in methods]}
    for title in _SETTINGS:
        values = [setting_of(method, title) for method in methods]
        if any(value != values[0] for value in values):
            about[title] = [None if value is None else str(value) for value in values]
    about["Runs"] = [number(len(method.results), 0) for method in methods]
    note = "Per cent: mean ± sample deviation over seeds. " + conditions_of(comparison)
    columns, rows = _with_scores(comparison, about, SCORE_NAMES)
    yield Table(f"scores{suffix}", f"Scores on {comparison.title}", columns, rows, note)
    if extras := [name for name in EXTRA_NAMES if any(m.values(name) for m in methods)]:
        columns, rows = _with_scores(comparison, {"Method": about["Method"]}, extras)
        title = f"Boundaries and object sizes on {comparison.title}"
        yield Table(f"extras{suffix}", title, columns, rows)


def class_table(comparison: Comparison, suffix: str) -> Table:
    """Return the table of IoU, with one row for each class and one column for each method.

    Args:
        comparison: The methods.
        suffix: Text to append to the table's file name.
    """
    by_class = zip(*(method.class_iou() for method in comparison.methods), strict=True)
    rows = [
        [name, *_score_cells(comparison, samples)]
        for name, samples in zip(comparison.example.scores["classes"], by_class, strict=True)
    ]
    columns = ["Class", *(method.label for method in comparison.methods)]
    return Table(f"classes{suffix}", "IoU by class", columns, rows)


def difference_table(comparison: Comparison, reference: Method, suffix: str) -> Table:
    """Return each method's difference in mIoU and mF1 from a reference, with Welch's t-tests.

    Args:
        comparison: The methods.
        reference: The one among them that the others are compared with.
        suffix: Text to append to the table's file name.
    """
    rows: list[list[Cell]] = []
    for method in comparison.methods:
        if method is not reference:
            cells = [cell for score in _TESTED for cell in _difference(method, reference, score)]
            rows.append([method.label, *cells])
    columns = [f"{score} {part}" for score in _TESTED for part in ("change", "95 % interval", "p")]
    note = (
        "Points. Two-sided Welch tests over seeds, not corrected for the number of comparisons. "
        "They need two differing runs of each method."
    )
    title = f"Differences from {reference.label}"
    return Table(f"differences{suffix}", title, ["Method", *columns], rows, note)


def _with_scores(
    comparison: Comparison, about: dict[str, Sequence[Cell]], scores: Sequence[str]
) -> tuple[list[str], list[tuple[Cell, ...]]]:
    """Return the column titles and rows of the `about` columns, followed by the scores."""
    columns = about | {
        score: _score_cells(comparison, [method.sample(score) for method in comparison.methods])
        for score in scores
    }
    return list(columns), list(zip(*columns.values(), strict=True))


def _score_cells(comparison: Comparison, samples: Sequence[Sample | None]) -> list[Number | None]:
    """Return "mean ± deviation" cells, with the best in bold if the methods can be ranked."""
    cells = [mean_and_deviation(sample) for sample in samples]
    return best_in_bold(cells) if comparison.is_ranked else cells


def _difference(method: Method, reference: Method, score: str) -> list[Cell]:
    """Return the cells for a score's difference, its 95 % confidence interval and its p-value."""
    first, second = (Sample.of(each.values(score)) for each in (method, reference))
    change = Number(first.mean - second.mean, f"{first.mean - second.mean:+.2f}")
    if (test := welch(first, second)) is None:
        return [change, None, None]
    interval = Number(test.low, f"{test.low:+.2f} to {test.high:+.2f}", {"upper end": test.high})
    return [change, interval, Number(test.p, "< 0.001" if test.p < 0.001 else f"{test.p:.3f}")]
