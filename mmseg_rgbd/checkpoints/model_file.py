"""The model file: one .safetensors that holds weights, and as plain data all that they need."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ..errors import UserError, first_line, require_known_format
from ..files.atomic import write_bytes
from ..files.settings import nested_dicts
from .resolver import SHIPPED, ModelSource

MODEL_FORMAT = 1
_KEY = "mmseg_rgbd"
_SIZES, _LARGEST_SIDE = ("scale", "size_divisor", "pixels"), 16384  # In the pipeline.

# Options that only training needs. Several make a constructor read a file, which may be a pickle.
_FOR_TRAINING = {"_scope_", "auxiliary_head", "init_cfg", "loss_decode", "sampler"}
_FOR_TRAINING |= {"checkpoint_path", "pretrained", "pretrained_cfg", "pretrained_cfg_overlay"}
_MALFORMED = SafetensorError, AttributeError, KeyError, RecursionError, TypeError, ValueError
# A registry imports and calls any other dotted name.
_REGISTERED_NAME = re.compile(r"(mmpretrain\.)?[A-Z]\w*")
_NO_PATH = re.compile(r"[\w.-]*")


@dataclass(frozen=True)
class ModelFile:
    """What a model file says about its weights.

    Args:
        model: The model's config.
        dataset: The test data set's options, with the pipeline and so the depth encoding.
        classes: The class names.
        palette: An RGB colour for each class.
        absent_classes: The rule for scoring a class that never occurs.
        encoders: By module path, the digest of the frozen weights that the file leaves out.
        provenance: How the model was trained, and the hub `revisions` of those frozen weights.
    """

    model: dict[str, Any]
    dataset: dict[str, Any]
    classes: list[str]
    palette: list[list[int]]
    absent_classes: str
    encoders: dict[str, str]
    provenance: dict[str, Any]


def write_model_file(path: Path, about: ModelFile, weights: Mapping[str, Tensor]) -> None:
    """Write a model file.

    Args:
        path: The file.
        about: Its settings. Those that only training needs are dropped.
        weights: Its tensors by name.
    """
    # JSON has no tuples, and mmcv tells a size from a list of sizes by its type.
    about = _checked(about, "The config", lambda items: {"tuple": items})
    metadata = json.dumps({"format": MODEL_FORMAT, **vars(about)})
    # Copies, as safetensors refuses weights that two layers share.
    tensors = {name: tensor.cpu().contiguous().clone() for name, tensor in weights.items()}
    write_bytes(path, save(tensors, {_KEY: metadata}))


def read_model_file(source: ModelSource) -> tuple[ModelFile, dict[str, Tensor]]:
    """Return a model file's settings and tensors. The tensors are read from disk only when used.

    Args:
        source: The model file or shipped model.
    """
    name = source.weights
    if not source.path.is_file():
        raise UserError(
            f"{name}: no such model file. Give {', '.join(SHIPPED)}, or a file that `export` wrote."
        )
    try:
        with safe_open(source.path, "pt") as content:
            metadata = json.loads((content.metadata() or {})[_KEY], object_hook=_with_tuples)
            weights = {key: content.get_tensor(key) for key in content.keys()}  # noqa: SIM118
        require_known_format(metadata.pop("format"), MODEL_FORMAT, name)
        about = _checked(ModelFile(**metadata), name, tuple)
        sizes = (step.get(key) or 0 for step in nested_dicts(about.dataset) for key in _SIZES)
        if max(map(np.max, sizes)) > _LARGEST_SIDE:
            raise ValueError(f"its pipeline has a size over {_LARGEST_SIDE}")
    except UserError:
        raise
    except _MALFORMED as error:
        raise UserError(
            f"{name} is not a whole model file ({first_line(error)}). Give one that `export` "
            "wrote, or a checkpoint with its config."
        ) from error
    return about, weights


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
        is_allowed_text = isinstance(value, str) and allowed.fullmatch(value)
        if is_allowed_text or isinstance(value, int | float | None):
            return value
        raise UserError(
            f"{source} has {key}={value!r}. A model file may hold only registered classes' plain "
            "names, and no path or address."
        )

    return replace(about, model=check(about.model, ""), dataset=check(about.dataset, ""))
