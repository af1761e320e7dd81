"""What a checkpoint records about its run, and whether a config can use it."""

import inspect
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from mmengine.logging import print_log
from mmseg.registry import MODELS
from torch import nn

from ..errors import UserError, first_few
from ..files.checkpoints import plain_data
from ..models.distillation import HINTS

RECORD_KEY = "mmseg_rgbd"
CHECKPOINT_FORMAT = 1

_NORMALISATION = ("mean", "std", "depth_mean", "depth_std", "bgr_to_rgb")
_LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


def nested_dicts(value: Any) -> Iterator[Any]:
    """Yield every dictionary in a piece of config, outermost first."""
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from nested_dicts(item)


def input_settings(cfg: Any) -> dict[str, Any]:
    """The settings that give the input its meaning, and that weights alone do not reveal."""
    encodings = [
        _with_defaults(step["encoding"])
        for step in nested_dicts([cfg.get(loader) for loader in _LOADERS])
        if _class_name(step) == "EncodeDepth"
    ]
    if different := [other for other in encodings if other != encodings[0]]:
        raise UserError(
            f"The config's pipelines encode depth in two ways, {encodings[0]} and {different[0]}. "
            "Use one encoding for training, validation and testing."
        )
    model = cfg.get("model", {})
    preprocessor = model.get("module", model).get("data_preprocessor")  # TTA wraps the model.
    options = _with_defaults(preprocessor or cfg.get("data_preprocessor") or {})
    return {
        "depth_encoding": encodings[0] if encodings else None,
        "normalisation": {key: options[key] for key in _NORMALISATION if key in options},
    }


def model_record(cfg: Any, model: nn.Module) -> dict[str, Any]:
    """What `load_weights` holds a config to."""
    inputs, modules = input_settings(cfg), module_settings(model)
    return {"format": CHECKPOINT_FORMAT, "inputs": inputs, "modules": modules}


def module_settings(model: nn.Module) -> dict[str, Any]:
    """What changes a module's output but none of its tensors: its `recorded_settings`."""
    return {
        path: {
            "type": type(module).__name__,
            **{name: getattr(module, name) for name in cast(Any, module).recorded_settings},
        }
        for path, module in model.named_modules()
        if hasattr(module, "recorded_settings")
    }


def schedule_settings(cfg: Any, max_iters: int) -> dict[str, Any]:
    """The settings that a resumed run would silently take from its checkpoint."""
    optimizer = cfg.get("optim_wrapper", {}).get("optimizer")
    settings = {"optimizer": optimizer, "param_scheduler": cfg.get("param_scheduler")}
    return plain_data({"iterations": max_iters, **settings})


def record_of(checkpoint: Mapping[str, Any], source: object) -> Mapping[str, Any]:
    """Our part of a checkpoint's `meta`, which is empty if another runner wrote it."""
    record = checkpoint["meta"].get(RECORD_KEY, {})
    if record.get("format", 0) > CHECKPOINT_FORMAT:
        raise UserError(f"{source} was written by a newer mmseg_rgbd. Upgrade this one.")
    return record


def require_same(
    saved: Mapping[str, Any], now: Mapping[str, Any], source: object, fix: str
) -> None:
    for key, value in saved.items():
        if value != now.get(key):
            raise UserError(f"{source} has {key} {value}, but the config has {now.get(key)}. {fix}")


def saved_classes(checkpoint: Mapping[str, Any]) -> list[str]:
    return list(checkpoint["meta"].get("dataset_meta", {}).get("classes", []))


def load_weights(
    model: nn.Module,
    checkpoint: Mapping[str, Any],
    source: object,
    cfg: Any,
    classes: Sequence[str],
) -> None:
    """Load a checkpoint that matches the config in classes, settings and every tensor."""
    fix = "Use the config that it was trained with: config.py in its work folder."
    saved = saved_classes(checkpoint)
    if saved and saved != list(classes):
        changed = [pair for pair in zip(saved, classes, strict=False) if pair[0] != pair[1]]
        example = " ('{}' in place of '{}')".format(*changed[0]) if changed else ""
        raise UserError(
            f"{source} was trained on other classes{example}: it has {len(saved)}, and the config "
            f"has {len(classes)}. {fix}"
        )
    settings = input_settings(cfg)
    if record := record_of(checkpoint, source):
        require_same(record["inputs"], settings, source, fix)
    elif settings["depth_encoding"]:
        message = f"{source} does not record its depth encoding, as RGBDRunner did not write it."
        print_log(message, logger="current", level=logging.WARNING)

    # A student's checkpoint fits the plain model, and the plain model's fits a student.
    wanted, saved_weights = model.state_dict(), checkpoint["state_dict"]
    weights = {key: value for key, value in wanted.items() if key.startswith(HINTS)}
    weights |= {k: v for k, v in saved_weights.items() if k in wanted or not k.startswith(HINTS)}
    require_fitting(model, weights, source, fix)
    require_same(record.get("modules", {}), module_settings(model), source, fix)
    model.load_state_dict(weights)


def require_fitting(model: nn.Module, weights: Mapping[str, Any], source: object, fix: str) -> None:
    wanted = model.state_dict()
    problems = {
        "lacks": [key for key in wanted if key not in weights],
        "has no use here for": [key for key in weights if key not in wanted],
        "has other shapes for": [
            key for key in wanted if key in weights and weights[key].shape != wanted[key].shape
        ],
    }
    if found := [f"{problem} {first_few(keys, 1)}" for problem, keys in problems.items() if keys]:
        raise UserError(f"{source} does not fit the config's model: it {'; '.join(found)}. {fix}")


def needs_new_classifier(
    checkpoint: Mapping[str, Any], model: nn.Module, classes: Sequence[str]
) -> bool:
    lacking = model.state_dict().keys() - checkpoint["state_dict"].keys()
    has_others = saved_classes(checkpoint) not in ([], list(classes))
    return has_others or any(".known." in key for key in lacking)


def with_new_classifier(checkpoint: Mapping[str, Any], model: nn.Module) -> dict[str, Any]:
    """Ready a checkpoint for fine-tuning on other classes, with the model's untrained logits.

    A head with `known_classes` takes the checkpoint's classifier as its prior.
    """
    saved, fresh = checkpoint["state_dict"], {}
    for key, value in model.state_dict().items():
        if ".conv_seg." in key or ".side_seg." in key or key.endswith(".known.counts"):
            fresh[key] = value
        elif ".known." in key and key not in saved:
            fresh[key] = saved.get(key.replace(".known.classifier.", ".conv_seg."), value)
    meta = {key: value for key, value in checkpoint["meta"].items() if key != "dataset_meta"}
    return {**checkpoint, "meta": meta, "state_dict": {**saved, **fresh}}


def _class_name(block: Mapping[str, Any]) -> str:
    kind = block.get("type", "")
    return getattr(kind, "__name__", str(kind)).rpartition(".")[2]


def _with_defaults(block: Mapping[str, Any]) -> dict[str, Any]:
    """Spell a registered class's options out, so that stating a default changes nothing."""
    name = _class_name(block)
    kind = MODELS.get(name) if name else None
    parameters = inspect.signature(kind).parameters.values() if kind else []
    defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    given = {key: value for key, value in block.items() if key != "_scope_"}
    return plain_data({**defaults, **given, "type": name})
