"""Groups the seeds of one experiment into a method, and comparable methods into a comparison."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import first_few
from .results import Result
from .statistics import Sample


@dataclass(frozen=True)
class Method:
    """One experiment, repeated with one or more seeds.

    Args:
        label: Its name in tables and legends.
        results: One result for each seed.
    """

    label: str
    results: Sequence[Result]

    @property
    def run(self) -> dict[str, Any]:
        """The training record of the first seed, which is empty if none was saved."""
        return self.results[0].run

    @property
    def settings(self) -> dict[str, Any]:
        """The config values that the method was trained with, by dotted key."""
        return self.run.get("settings", {})

    def values(self, score: str) -> list[float]:
        """Return each seed's value of a score, or an empty list if any seed lacks it.

        That way, all the cells in a table's row describe the same runs.
        """
        values: list[Any] = [result.scores.get(score) for result in self.results]
        return [] if None in values else values

    def sample(self, score: str) -> Sample | None:
        """Return a score's statistics over the seeds, or None if any seed lacks the score."""
        return Sample.of(values) if (values := self.values(score)) else None

    def class_iou(self) -> list[Sample | None]:
        """Return each class's IoU over the seeds, or None for a class that no seed scored."""
        by_class = zip(*(result.scores["per_class"]["IoU"] for result in self.results), strict=True)
        scored = [[value for value in values if value is not None] for values in by_class]
        return [Sample.of(values) if values else None for values in scored]


@dataclass(frozen=True)
class Comparison:
    """Methods that share their training frames, their scored frames and their way of scoring.

    Args:
        methods: The methods, sorted by label.
    """

    methods: Sequence[Method]

    @property
    def example(self) -> Result:
        """One of the results, from which to read what they all have in common."""
        return self.methods[0].results[0]

    @property
    def is_ranked(self) -> bool:
        """Whether the results record their training, without which they may not be comparable."""
        return bool(self.example.run)

    @property
    def best(self) -> Method:
        """The method with the highest mean mIoU."""
        return max(self.methods, key=lambda method: np.mean(method.values("mIoU")))

    @property
    def title(self) -> str:
        """The data set and split that were scored, and whether with test-time augmentation."""
        frames = self.example.scoring.get("frames")
        title = name_of_frames(frames) if frames else "Unrecorded frames"
        return f"{title}, with TTA" if self.example.scoring.get("tta") else title


def name_of_frames(frames: dict[str, Any]) -> str:
    """Return the name of a data set followed by that of its split, if it has one.

    Args:
        frames: A description of the frames, as `describe_frames` returns it.
    """
    return " ".join(filter(None, [frames["dataset"], frames["split"]]))


def protocol(result: Result) -> dict[str, Any]:
    """Return the conditions that must be equal for two results to be ranked together.

    The keys are the words with which a report names the conditions that differ.

    Args:
        result: The result to read them from.
    """
    scores, scoring = result.scores, result.scoring
    return {
        "training frames": result.run.get("frames", {}).get("digest"),
        "scored frames": scoring.get("frames", {}).get("digest"),
        "classes": scores["classes"],
        "labelled pixels": [sum(row) for row in scores["confusion_matrix"]],
        "rule for absent classes": scores["absent_classes"],
        "test-time augmentation": scoring.get("tta"),
        "sliding window": scoring.get("inference"),
    }


def compare(results: Sequence[Result]) -> list[Comparison]:
    """Group results into comparisons, with test scores before validation scores.

    Results that do not record their training come last.

    Args:
        results: The results, oldest first. Of a repeated test, only the newest is kept.
    """
    comparisons = [
        Comparison(methods_of([_newest(same) for same in _grouped(group, _identity)]))
        for group in _grouped(_final_results(results), protocol)
    ]
    return sorted(
        comparisons,
        key=lambda c: (not c.is_ranked, c.example.is_validation, -len(c.methods), c.title),
    )


def methods_of(results: Sequence[Result], *, scoring_matters: bool = True) -> list[Method]:
    """Group results that differ only in their seeds into methods, sorted by label.

    A method's label is its name, followed by any settings that tell it apart from other methods of
    that name.

    Args:
        results: The results.
        scoring_matters: Whether to also separate results by their test pipeline, and by whether
            they come from the last checkpoint.
    """

    def settings(result: Result) -> dict[str, Any]:
        pipeline = result.scoring.get("pipeline", {}) if scoring_matters else {}
        digest = result.run.get("frames", {}).get("digest")
        return {**result.run.get("settings", {}), "training data": digest, **pipeline}

    def name(result: Result) -> str:
        if not result.run:
            return "/".join(result.path.with_suffix("").parts[-3:])
        if scoring_matters and not _is_last(result):
            return f"{result.run['name']} (not the last checkpoint)"
        return result.run["name"]

    def experiment(result: Result) -> object:
        return name(result), settings(result) if result.run else str(result.path)

    methods = []
    for same_name in _grouped(results, name):
        groups = _grouped(same_name, experiment)
        tables = [settings(group[0]) for group in groups]
        keys = dict.fromkeys(key for table in tables for key in table)
        varying = [key for key in keys if any(t.get(key) != tables[0].get(key) for t in tables)]
        for group, table in zip(groups, tables, strict=True):
            own = first_few([f"{key}={table.get(key)}" for key in varying])
            methods.append(Method(f"{name(group[0])} [{own}]" if own else name(group[0]), group))
    return sorted(methods, key=lambda method: method.label)


def by_run(results: Iterable[Result]) -> list[list[Result]]:
    """Group results by training run, so that each group covers all of a run's checkpoints.

    Args:
        results: The results. Those that do not record their training are left out.
    """
    keys = ("name", "seed", "settings", "frames")
    return _grouped((r for r in results if r.run), lambda result: [result.run[k] for k in keys])


def _final_results(results: Sequence[Result]) -> list[Result]:
    """Keep every test result, but only the last validation result of each run.

    Keeping the best validation score instead would select a checkpoint on the scored data.
    """
    unrecorded = (result for result in results if result.is_validation and not result.run)
    last = [
        max(group, key=lambda result: int(result.path.stem.rpartition("_")[2]))
        for group in _grouped(unrecorded, lambda result: str(result.path.parent.parent))
    ]
    return [r for r in results if not r.is_validation or (_is_last(r) if r.run else r in last)]


def _is_last(result: Result) -> bool:
    """Return True if the result comes from the checkpoint that ends its run."""
    return result.run["iteration"] >= result.run["iterations"]


def _identity(result: Result) -> object:
    """Return a key under which a repeated test or a copied folder does not count as a new seed."""
    if not (run := result.run):
        return result.scores["confusion_matrix"]
    return run["name"], run["seed"], run["settings"], _is_last(result), result.scoring["pipeline"]


def _newest(same: Sequence[Result]) -> Result:
    """Return the newest result, plus extra scores from earlier tests with its confusion matrix."""
    matrix, scores = same[-1].scores["confusion_matrix"], {}
    for result in same:
        if result.scores["confusion_matrix"] == matrix:
            scores.update(result.scores)
    return Result(same[-1].path, scores)


def _grouped(results: Iterable[Result], key: Callable[[Result], object]) -> list[list[Result]]:
    """Group results whose keys are equal as JSON, in order of first appearance."""
    groups = defaultdict(list)
    for result in results:
        groups[json.dumps(key(result), sort_keys=True)].append(result)
    return list(groups.values())
