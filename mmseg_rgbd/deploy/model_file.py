"""The model file: one .safetensors that holds weights, and as plain data all that they need."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ..errors import UserError, first_line
from ..files.atomic import write_bytes

MODEL_FORMAT = 1
SUFFIX = ".safetensors"
DEFAULT_MODEL = "nyuv2-small"
SHIPPED = DEFAULT_MODEL, "nyuv2-base"
_KEY = "mmseg_rgbd"

# Options that only training needs. Several make a constructor read a file, which may be a pickle.
_FOR_TRAINING = {
    "_scope_",
    "auxiliary_head",
    "checkpoint_path",
    "init_cfg",
    "loss_decode",
    "pretrained",
    "pretrained_cfg",
    "pretrained_cfg_overlay",
    "sampler",
}
# A registry imports and calls any other dotted name.
_REGISTERED_NAME = re.compile(r"(mmpretrain\.)?[A-Z]\w*")
_NO_PATH = re.compile(r"[\w.-]*")


@dataclass(frozen=True)
class ModelFile:
    model: dict[str, Any]
    dataset: dict[str, Any]  # With the pipeline, and so the depth encoding.
    classes: list[str]
    palette: list[list[int]]
    absent_classes: str
    encoders: dict[str, str]  # Module path -> the digest of its frozen weights, which are left out.
    provenance: dict[str, Any]


def is_model_file(path: object) -> bool:
    return path in SHIPPED or str(path).endswith(SUFFIX)


def write_model_file(path: Path, about: ModelFile, weights: Mapping[str, Tensor]) -> None:
    # JSON has no tuples, and mmcv tells a size from a list of sizes by its type.
    about = _checked(about, "The config", lambda items: {"tuple": items})
    metadata = json.dumps({"format": MODEL_FORMAT, **vars(about)})
    # Copies, as safetensors refuses weights that two layers share.
    tensors = {name: tensor.cpu().contiguous().clone() for name, tensor in weights.items()}
    write_bytes(path, save(tensors, {_KEY: metadata}))


def read_model_file(path: str | Path) -> tuple[ModelFile, dict[str, Tensor]]:
    """`path` may be the name of one of the SHIPPED models."""
    file = Path(path).expanduser()
    if path in SHIPPED:
        file = Path(__file__).with_name("weights") / f"{path}{SUFFIX}"
    if not file.is_file():
        raise UserError(
            f"{path}: no such model file. Give {', '.join(SHIPPED)}, or a file that `export` wrote."
        )
    try:
        with safe_open(file, "pt") as content:
            metadata = json.loads((content.metadata() or {})[_KEY], object_hook=_with_tuples)
            weights = {name: content.get_tensor(name) for name in content.keys()}  # noqa: SIM118
        is_newer = metadata.pop("format") > MODEL_FORMAT
        about = None if is_newer else ModelFile(**metadata)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{path} is not a whole model file ({first_line(error)}). Give one that `export` "
            "wrote, or a checkpoint with its config."
        ) from error
    if about is None:
        raise UserError(f"{path} was written by a newer mmseg_rgbd. Upgrade this one.")
    return _checked(about, path, tuple), weights


def _with_tuples(block: dict[str, Any]) -> Any:
    return tuple(block["tuple"]) if list(block) == ["tuple"] else block


def _checked(about: ModelFile, source: object, make_tuple: Callable[[Any], Any]) -> ModelFile:
    """Keep only settings whose building runs registered classes, and opens no file or address."""

    def check(value: Any, key: str) -> Any:
        if isinstance(value, Mapping):
            return {k: check(item, k) for k, item in value.items() if k not in _FOR_TRAINING}
        if isinstance(value, list | tuple):
            items = [check(item, key) for item in value]
            return make_tuple(items) if isinstance(value, tuple) else items
        allowed = _REGISTERED_NAME if key == "type" else _NO_PATH
        if isinstance(value, int | float | None) or (
            isinstance(value, str) and allowed.fullmatch(value)
        ):
            return value
        raise UserError(
            f"{source} has {key}={value!r}. A model file may hold only registered classes' plain "
            "names, and no path or address."
        )

    settings = {"model": check(about.model, ""), "dataset": check(about.dataset, "")}
    return ModelFile(**{**vars(about), **settings})
