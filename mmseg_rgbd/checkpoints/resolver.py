"""Works out what a user means by a model, for every command, the inferencer and `load_from`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..files.digest import file_digest

SUFFIX = ".safetensors"
DEFAULT_MODEL = "nyuv2-small"
SHIPPED = DEFAULT_MODEL, "nyuv2-base"
RUN_CONFIG = "config.py"
_FORMS = f"{', '.join(SHIPPED)}, a model file, a work folder, or a config and then its checkpoint"


@dataclass(frozen=True)
class ModelSource:
    """Where a trained model lies.

    Args:
        weights: A shipped model's name, a model file, or a checkpoint's path or address.
        config: The config to build the model from. A model file needs none.
        work_dir: The work folder, if the user named the model by it.
    """

    weights: str
    config: Any = None
    work_dir: Path | None = None

    @property
    def is_model_file(self) -> bool:
        """Whether the weights are in a model file, rather than a training checkpoint."""
        return self.weights in SHIPPED or self.weights.endswith(SUFFIX)

    @property
    def path(self) -> Path:
        """The file that holds the weights."""
        if self.weights in SHIPPED:
            return Path(__file__).with_name("weights") / f"{self.weights}{SUFFIX}"
        return Path(self.weights).expanduser()

    def digest(self) -> str:
        """Return a name for the weights that survives a move or a copy."""
        return file_digest(self.path)[:16] if self.path.is_file() else self.weights


def resolve_weights(name: str | Path, config: Any = None) -> ModelSource:
    """Find the weights that a checkpoint argument or `load_from` names.

    Args:
        name: A shipped model, a model file, a work folder, or a checkpoint's path or address.
        config: The config to use them with. A work folder has its own otherwise.
    """
    if name in SHIPPED or not (folder := Path(name).expanduser()).is_dir():
        return ModelSource(str(name), config)
    if (last := latest_checkpoint(folder)) is None:
        raise UserError(f"{name} holds no checkpoint. Give the work folder of one run.")
    return ModelSource(str(last), folder / RUN_CONFIG if config is None else config, folder)


def names_a_model(name: Any) -> bool:
    """Return True for a shipped model, a model file or a work folder, which need no config.

    Args:
        name: What the user gave.
    """
    source = ModelSource(str(name))
    return isinstance(name, str | Path) and (source.is_model_file or source.path.is_dir())


def resolve_models(names: Iterable[Any]) -> list[ModelSource]:
    """Find one or more models.

    Args:
        names: For each model its shipped name, its model file, its work folder, or a config and
            then its checkpoint. An entry of None is skipped.
    """
    sources, remaining = [], [name for name in names if name is not None]
    while remaining:
        name = remaining.pop(0)
        # Before a checkpoint, a name is a config's, even if a folder has that name too.
        is_config = bool(remaining) and str(remaining[0]).endswith(".pth")
        if isinstance(name, ModelSource):
            sources.append(name)
        elif names_a_model(name) and not is_config:
            sources.append(resolve_weights(name))
        elif str(name).endswith(".pth") or not remaining:
            raise UserError(f"{getattr(name, 'filename', name)} is not a model. Give {_FORMS}.")
        else:
            sources.append(resolve_weights(remaining.pop(0), name))
    if not sources:
        raise UserError(f"Name a model: {_FORMS}.")
    return sources


def resolve_model(*names: Any) -> ModelSource:
    """Find exactly one model.

    Args:
        *names: As for `resolve_models`.
    """
    source, *others = resolve_models(names)
    if others:
        raise UserError(f"Name only one model: {_FORMS}.")
    return source


def latest_checkpoint(work_dir: str | Path) -> Path | None:
    """Return the furthest checkpoint that a folder's own run saved, or None.

    It goes by the names that the run gives its checkpoints, as MMEngine's pointer file can be stale
    or cut off, and a user may keep other weights in the folder.

    Args:
        work_dir: The work folder.
    """
    templates = ["epoch_{}.pth", "iter_{}.pth", "imported_{}.pth"]
    if (config := Path(work_dir, RUN_CONFIG)).is_file():
        templates += re.findall(r"filename_tmpl='(.*?)'", config.read_text(encoding="utf-8"))
    patterns = [r"(\d+)".join(map(re.escape, re.split(r"\{.*?\}", t))) for t in templates]
    matches = (re.fullmatch(p, path.name) for path in Path(work_dir).glob("*") for p in patterns)
    numbered = [(int(match[1]), match[0]) for match in matches if match]
    return Path(work_dir, max(numbered)[1]) if numbered else None
