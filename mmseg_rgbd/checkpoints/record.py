"""The settings that a checkpoint stores, and that loading and resuming verify."""

import inspect
from collections.abc import Mapping
from typing import Any

from mmseg.registry import MODELS
from torch import nn

from ..config import STAGES
from ..datasets.named_settings import spelled_out
from ..errors import UserError, require_known_format
from ..files.settings import class_name, nested_dicts, plain_data
from ..interfaces import RecordsSettings

RECORD_KEY = "mmseg_rgbd"
CHECKPOINT_FORMAT = 1

_NORMALISATION = ("mean", "std", "depth_mean", "depth_std", "bgr_to_rgb")


def input_settings(cfg: Any) -> dict[str, Any]:
    """Return the depth encoding and the normalisation, which the weights alone do not reveal.

    Args:
        cfg: The config. All of its loaders must encode depth alike.
    """
    loaders = spelled_out([cfg.get(f"{stage}_dataloader") for stage in STAGES])
    steps = (step for step in nested_dicts(loaders) if class_name(step) == "EncodeDepth")
    encodings = [_with_defaults(step["encoding"]) for step in steps]
    if different := [other for other in encodings if other != encodings[0]]:
        raise UserError(
            f"The config's pipelines encode depth in two ways, {encodings[0]} and {different[0]}. "
            "Give the data sets for training, validation and testing one depth_encoding."
        )
    model = cfg.get("model", {})
    preprocessor = model.get("module", model).get("data_preprocessor")  # TTA wraps the model.
    options = _with_defaults(preprocessor or cfg.get("data_preprocessor") or {})
    return {
        "depth_encoding": encodings[0] if encodings else None,
        "normalisation": {key: options[key] for key in _NORMALISATION if key in options},
    }


def module_settings(model: nn.Module) -> dict[str, Any]:
    """Return, by module path, the class and the `recorded_settings` of each module that has them.

    Args:
        model: The segmentor.
    """
    found = {}
    for path, module in model.named_modules():
        if isinstance(module, RecordsSettings):
            settings = {name: getattr(module, name) for name in module.recorded_settings}
            found[path] = plain_data({"type": type(module).__name__, **settings})
    return found


def model_record(cfg: Any, model: nn.Module) -> dict[str, Any]:
    """Return the settings that a checkpoint stores and that loading verifies.

    Args:
        cfg: The config.
        model: The segmentor that was built from it.
    """
    inputs, modules = input_settings(cfg), module_settings(model)
    return {"format": CHECKPOINT_FORMAT, "inputs": inputs, "modules": modules}


def record_of(checkpoint: Mapping[str, Any], name: str = "The checkpoint") -> Mapping[str, Any]:
    """Return our part of a checkpoint's `meta`, which is empty if another runner wrote it.

    Args:
        checkpoint: The loaded checkpoint.
        name: Its name, for the message if a later release wrote it.
    """
    record = checkpoint.get("meta", {}).get(RECORD_KEY, {})
    require_known_format(record.get("format", 0), CHECKPOINT_FORMAT, name)
    return record


def require_same(
    saved: Mapping[str, Any], now: Mapping[str, Any], source: object, fix: str
) -> None:
    """Refuse a checkpoint whose settings differ from the config's.

    Args:
        saved: The checkpoint's settings.
        now: The config's.
        source: The checkpoint, for the message.
        fix: The advice that ends the message.
    """
    for key, value in saved.items():
        if value != now.get(key):
            raise UserError(f"{source} has {key} {value}, but the config has {now.get(key)}. {fix}")


def _with_defaults(block: Mapping[str, Any]) -> dict[str, Any]:
    """Spell a registered class's options out, so that stating a default changes nothing."""
    name = class_name(block)
    kind = MODELS.get(name) if name else None
    parameters = inspect.signature(kind).parameters.values() if kind else []
    defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    given = {key: value for key, value in block.items() if key != "_scope_"}
    return plain_data({**defaults, **given, "type": name})
