"""A comparison's tables: SPGNet's Tables 2, 3 and 5, and DDNet's Tables 1 to 4."""

from collections.abc import Iterator, Sequence

from ..evaluation.scores import EXTRA_NAMES, SCORE_NAMES
from .blocks import Cell, Number, Table, best_in_bold, mean_and_deviation, number
from .comparisons import Comparison, Method, name_of_frames
from .statistics import Sample, welch

# A column's title -> how the name of its setting ends. It is shown where the methods differ in it.
_TRAITS = {
    "RGB backbone": ("backbone.rgb.name", "backbone.rgb.type"),
    "Depth backbone": ("backbone.depth.name", "backbone.depth.type"),
    "Correction": (".correct.type",),
    "Fusion": (".fuse.type",),
    "Alpha": (".fuse.rgb_weight",),
    "Beta": (".fuse.depth_weight",),
    "PPM": ("decode_head.pool_scales",),
    "Epochs": ("train_cfg.max_epochs",),
}
_TESTED = ("mIoU", "mF1")


def trait(method: Method, title: str) -> object:
    settings = method.settings.items()
    return next((v for end in _TRAITS[title] for key, v in settings if key.endswith(end)), None)


def conditions_of(comparison: Comparison) -> str:
    result = comparison.example
    size, training = result.scores.get("label_size"), result.run.get("frames")
    absent = "score 0" if result.scores["absent_classes"] == "zero" else "are skipped"
    sentences = [
        f"Trained on {name_of_frames(training)}, {training['count']} frames."
        if training
        else "Not ranked: these results do not record their training, so they may not compare.",
        f"Scored on {result.scores.get('frames')} frames"
        + (f" at {size[1]}×{size[0]}" if size else "")
        + (" by sliding window." if result.scoring.get("inference", {}).get("stride") else "."),
        f"Absent classes {absent}.",
    ]
    return " ".join(sentences)


def score_tables(comparison: Comparison, suffix: str) -> Iterator[Table]:
    methods = comparison.methods
    about: dict[str, Sequence[Cell]] = {"Method": [method.label for method in methods]}
    for title in _TRAITS:
        values = [trait(method, title) for method in methods]
        if any(value != values[0] for value in values):
            about[title] = [None if value is None else str(value) for value in values]
    about["Runs"] = [number(len(method.results), 0) for method in methods]
    note = "Per cent: mean ± sample deviation over seeds. " + conditions_of(comparison)
    yield _scores(comparison, f"scores{suffix}", "Scores", about, SCORE_NAMES, note)
    if extras := [name for name in EXTRA_NAMES if any(m.values(name) for m in methods)]:
        title = "Boundaries and object sizes"
        yield _scores(comparison, f"extras{suffix}", title, {"Method": about["Method"]}, extras, "")


def class_table(comparison: Comparison, suffix: str) -> Table:
    by_class = zip(*(method.class_iou() for method in comparison.methods), strict=True)
    rows = [
        [name, *_marked(comparison, samples)]
        for name, samples in zip(comparison.example.scores["classes"], by_class, strict=True)
    ]
    columns = ["Class", *(method.label for method in comparison.methods)]
    return Table(f"classes{suffix}", "IoU by class", columns, rows)


def difference_table(comparison: Comparison, reference: Method, suffix: str) -> Table:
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


def _scores(
    comparison: Comparison,
    name: str,
    title: str,
    about: dict[str, Sequence[Cell]],
    scores: Sequence[str],
    note: str,
) -> Table:
    columns = about | {
        score: _marked(comparison, [method.sample(score) for method in comparison.methods])
        for score in scores
    }
    rows = list(zip(*columns.values(), strict=True))
    return Table(name, f"{title} on {comparison.title}", list(columns), rows, note)


def _marked(comparison: Comparison, samples: Sequence[Sample | None]) -> list[Number | None]:
    cells = [mean_and_deviation(sample) for sample in samples]
    return best_in_bold(cells) if comparison.is_ranked else cells


def _difference(method: Method, reference: Method, score: str) -> list[Cell]:
    first, second = (Sample.of(each.values(score)) for each in (method, reference))
    change = Number(first.mean - second.mean, f"{first.mean - second.mean:+.2f}")
    if (test := welch(first, second)) is None:
        return [change, None, None]
    interval = Number(test.low, f"{test.low:+.2f} to {test.high:+.2f}", {"upper end": test.high})
    return [change, interval, Number(test.p, "< 0.001" if test.p < 0.001 else f"{test.p:.3f}")]
