"""Finding and reading the results that commands have saved."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import UserError, require_known_format
from ..evaluation.scores import SCORE_NAMES, SCORES_FORMAT
from ..files.atomic import read_json
from .costs import PROFILE_FORMAT
from .robustness import ROBUSTNESS_FORMAT

Rows = list[dict[str, Any]]

_OUR_NAMES = re.compile(r"(.+_)?(scores(_iter_\d+)?|profile|robustness)\.json")
_SCORES_KEYS = {*SCORE_NAMES, "confusion_matrix", "classes", "per_class", "absent_classes"}


@dataclass(frozen=True)
class Result:
    """One scores file."""

    path: Path
    scores: dict[str, Any]

    @property
    def run(self) -> dict[str, Any]:
        """Empty if the checkpoint did not record how it was trained."""
        return self.scores.get("run") or {}

    @property
    def scoring(self) -> dict[str, Any]:
        return self.scores.get("scoring") or {}

    @property
    def is_validation(self) -> bool:
        return self.scoring.get("stage") == "val" or "val_scores_iter_" in self.path.name


@dataclass
class Saved:
    results: list[Result] = field(default_factory=list)  # Oldest first.
    profiles: list[Rows] = field(default_factory=list)
    robustness: list[Rows] = field(default_factory=list)


def read_saved(sources: Sequence[str | Path]) -> Saved:
    """Read the files among `sources`, and ours at any depth in the folders among them."""
    saved = Saved()
    paths = {path.resolve(): path for source in sources for path in _files(Path(source))}
    # A run's files lie in folders named by the time, which survives a copy.
    for path in sorted(paths.values(), key=lambda path: (path.parent.name, path.stat().st_mtime)):
        content = read_json(path, "Copy it again, or remove it.")
        is_rows = isinstance(content, list) and bool(content)
        first = content[0] if is_rows else content
        keys = set(first) if isinstance(first, dict) and "format" in first else set()
        if not is_rows and keys >= _SCORES_KEYS:
            saved.results.append(Result(path, content))
            newest = SCORES_FORMAT
        elif is_rows and "multiply_adds" in keys:
            saved.profiles.append(content)
            newest = PROFILE_FORMAT
        elif is_rows and "perturbation" in keys:
            saved.robustness.append(content)
            newest = ROBUSTNESS_FORMAT
        else:
            raise UserError(
                f"{path} is not a result of test, score, profile or robustness. Leave it out."
            )
        require_known_format(first["format"], newest, path)
    return saved


def _files(source: Path) -> Iterator[Path]:
    if source.is_file():
        yield source
        return
    if not source.is_dir():
        raise UserError(f"{source}: no such folder. Give a work folder of train, test or sweep.")
    names = glob.glob("**/*.json", root_dir=source, recursive=True)  # Unlike rglob, follows links.
    found = [source / name for name in sorted(names) if _OUR_NAMES.fullmatch(Path(name).name)]
    if not found:
        raise UserError(f"{source} holds no scores yet. Finish its training, or run test on it.")
    yield from found
