"""Finds and reads the result files that commands have saved."""

import glob
import re
from collections.abc import Sequence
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
    """One scores file, from a validation, a test or the `score` command.

    Args:
        path: Where the file is.
        scores: Its parsed JSON.
    """

    path: Path
    scores: dict[str, Any]

    @property
    def run(self) -> dict[str, Any]:
        """The record of how the checkpoint was trained, which is empty if it saved none."""
        return self.scores.get("run") or {}

    @property
    def scoring(self) -> dict[str, Any]:
        """The record of how it was scored, such as on which frames. It may be empty."""
        return self.scores.get("scoring") or {}

    @property
    def is_validation(self) -> bool:
        """Whether the scores come from validation during training."""
        return self.scoring.get("stage") == "val" or "val_scores_iter_" in self.path.name


@dataclass
class Saved:
    """The contents of the result files, sorted by the kind of file.

    Args:
        results: The scores files, oldest first.
        profiles: The rows of each file that `profile` wrote.
        robustness: The rows of each file that `robustness` wrote.
    """

    results: list[Result] = field(default_factory=list)
    profiles: list[Rows] = field(default_factory=list)
    robustness: list[Rows] = field(default_factory=list)


def read_saved(sources: Sequence[str | Path]) -> Saved:
    """Read result files, and raise a UserError for any file that is not one.

    Args:
        sources: Files to read, and folders to search at any depth for files with the names that our
            commands give to results.
    """
    saved = Saved()
    paths = {path.resolve(): path for source in sources for path in _files(Path(source))}
    # Sort by folder first: its name is a timestamp, which a copy keeps, unlike modification times.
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


def _files(source: Path) -> list[Path]:
    """Return the source itself if it is a file, and otherwise the result files under it."""
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise UserError(f"{source}: no such folder. Give a work folder of train, test or sweep.")
    names = glob.glob("**/*.json", root_dir=source, recursive=True)  # Unlike rglob, follows links.
    found = [source / name for name in sorted(names) if _OUR_NAMES.fullmatch(Path(name).name)]
    if not found:
        raise UserError(f"{source} holds no scores yet. Finish its training, or run test on it.")
    return found
