"""Sorts results into seeds of one method, and methods into groups that may be ranked."""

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
    """One experiment, with one result a seed."""

    label: str
    results: Sequence[Result]

    @property
    def run(self) -> dict[str, Any]:
        return self.results[0].run

    @property
    def settings(self) -> dict[str, Any]:
        return self.run.get("settings", {})

    def values(self, score: str) -> list[float]:
        """Empty unless every seed has the score, so that a row's cells describe the same runs."""
        values = [result.scores.get(score) for result in self.results]
        return [value for value in values if value is not None] if None not in values else []

    def sample(self, score: str) -> Sample | None:
        return Sample.of(values) if (values := self.values(score)) else None

    def class_iou(self) -> list[Sample | None]:
        by_class = zip(*(result.scores["per_class"]["IoU"] for result in self.results), strict=True)
        scored = [[value for value in values if value is not None] for values in by_class]
        return [Sample.of(values) if values else None for values in scored]


@dataclass(frozen=True)
class Comparison:
    """Methods that share their training frames, scored frames and way of scoring."""

    methods: Sequence[Method]

    @property
    def example(self) -> Result:
        return self.methods[0].results[0]

    @property
    def is_ranked(self) -> bool:
        return bool(self.example.run)

    @property
    def best(self) -> Method:
        return max(self.methods, key=lambda method: np.mean(method.values("mIoU")))

    @property
    def title(self) -> str:
        frames = self.example.scoring.get("frames")
        title = name_of_frames(frames) if frames else "Unrecorded frames"
        return f"{title}, with TTA" if self.example.scoring.get("tta") else title


def name_of_frames(frames: dict[str, Any]) -> str:
    return " ".join(filter(None, [frames["dataset"], frames["split"]]))


def protocol(result: Result) -> dict[str, Any]:
    """What has to be equal for two results to be ranked, under the words that name it."""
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
    """Group `results`, given oldest first. Comparisons with a test come before validation's."""
    comparisons = [
        Comparison(methods_of([_newest(same) for same in _grouped(group, _identity)]))
        for group in _grouped(_finished(results), protocol)
    ]
    return sorted(
        comparisons,
        key=lambda c: (not c.is_ranked, c.example.is_validation, -len(c.methods), c.title),
    )


def methods_of(results: Sequence[Result], *, scoring_matters: bool = True) -> list[Method]:
    """Join results that differ only in their seeds, and label each by name and what is its own."""

    def settings(result: Result) -> dict[str, Any]:
        pipeline = result.scoring.get("pipeline", {}) if scoring_matters else {}
        frames = result.run.get("frames", {})
        data = {"training data": frames.get("digest")}
        return {**result.run.get("settings", {}), **data, **pipeline}

    def name(result: Result) -> str:
        if not result.run:
            return "/".join(result.path.with_suffix("").parts[-3:])
        is_early = scoring_matters and not _is_last(result)
        return result.run["name"] + " (not the last checkpoint)" * is_early

    def experiment(result: Result) -> object:
        return name(result), settings(result) if result.run else str(result.path)

    methods = []
    for namesakes in _grouped(results, name):
        groups = _grouped(namesakes, experiment)
        tables = [settings(group[0]) for group in groups]
        keys = dict.fromkeys(key for table in tables for key in table)
        varying = [key for key in keys if any(t.get(key) != tables[0].get(key) for t in tables)]
        for group, table in zip(groups, tables, strict=True):
            own = first_few([f"{key}={table.get(key)}" for key in varying])
            methods.append(Method(name(group[0]) + f" [{own}]" * bool(own), group))
    return sorted(methods, key=lambda method: method.label)


def by_run(results: Iterable[Result]) -> list[list[Result]]:
    """Gather each training run's results, from all of its checkpoints."""
    keys = ("name", "seed", "settings", "frames")
    return _grouped((r for r in results if r.run), lambda result: [result.run[k] for k in keys])


def _finished(results: Sequence[Result]) -> list[Result]:
    """Every test, but of validation only the last epoch's: the best would be a choice."""
    unrecorded = (result for result in results if result.is_validation and not result.run)
    last = [
        max(group, key=lambda result: int(result.path.stem.rpartition("_")[2]))
        for group in _grouped(unrecorded, lambda result: str(result.path.parent.parent))
    ]
    return [r for r in results if not r.is_validation or (_is_last(r) if r.run else r in last)]


def _is_last(result: Result) -> bool:
    return result.run["iteration"] >= result.run["iterations"]


def _identity(result: Result) -> object:
    """A repeated test or a copied folder is not another seed."""
    if not (run := result.run):
        return result.scores["confusion_matrix"]
    return run["name"], run["seed"], run["settings"], _is_last(result), result.scoring["pipeline"]


def _newest(same: Sequence[Result]) -> Result:
    """Keep the optional scores of an earlier test that gave the same predictions."""
    matrix, scores = same[-1].scores["confusion_matrix"], {}
    for result in same:
        if result.scores["confusion_matrix"] == matrix:
            scores.update(result.scores)
    return Result(same[-1].path, scores)


def _grouped(results: Iterable[Result], key: Callable[[Result], object]) -> list[list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[json.dumps(key(result), sort_keys=True)].append(result)
    return list(groups.values())
