"""Puts trained weights into a model, from a checkpoint or a model file alike."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.logging import print_log
from torch import nn

from ..config import config_path, load_config
from ..errors import UserError, first_few
from ..files.checkpoints import read_checkpoint
from ..files.settings import class_name
from ..models.distillation import HINTS
from .frozen import frozen_weights
from .model_file import read_model_file
from .record import RECORD_KEY, input_settings, module_settings, record_of, require_same
from .resolver import ModelSource
from .size_limit import SizeLimit

_USE_ITS_CONFIG = "Use the config that it was trained with: config.py in its work folder."
_OR_LOAD_PARTLY = " To start from only the weights that fit, add --partial-load."


def model_config(source: ModelSource, options: Mapping[str, Any] | None = None) -> Config:
    """Return the config that tests a model. A model file's is made from its own settings.

    Args:
        source: The model.
        options: Settings to change, as for `load_config`.
    """
    if source.config is not None:
        return load_config(source.config, options)
    about, _ = read_model_file(source)
    dataset = {**about.dataset, "metainfo": {"classes": about.classes, "palette": about.palette}}
    # The folder in which our configs look for this kind of data set, such as data/nyuv2.
    dataset["data_root"] = f"data/{class_name(dataset).partition('Dataset')[0].lower()}"
    in_order = {"type": "DefaultSampler", "shuffle": False}
    content = {
        **Config.fromfile(config_path("_base_/runtime.py")),
        "model": about.model,
        "test_dataloader": {"dataset": dataset, "sampler": in_order},
        "test_evaluator": {"type": "ConfusionMetric", "absent_classes": about.absent_classes},
        "test_cfg": {"type": "TestLoop"},
    }
    return load_config(Config(content, filename=str(source.path), cfg_text=source.weights), options)


def size_limit(source: ModelSource) -> AbstractContextManager[Any]:
    """Return the context in which to build a model, which limits what a model file can ask for.

    Args:
        source: The model.
    """
    if source.config is not None:
        return nullcontext()
    return SizeLimit(read_model_file(source)[1].values(), source.weights)


def read_weights(
    source: ModelSource, model: nn.Module, encoder: str | Path | None = None
) -> dict[str, Any]:
    """Read any kind of weights in the form of a checkpoint, with `state_dict` and `meta`.

    Args:
        source: The weights.
        model: The model that they are for. It supplies what a model file leaves out.
        encoder: A local copy of a model file's frozen weights, or its folder.
    """
    if not source.is_model_file:
        checkpoint = read_checkpoint(source.weights)
        run = record_of(checkpoint, source.weights).get("run", {})
        if source.work_dir and run.get("iteration", 0) < run.get("iterations", 0):
            warnings.warn(
                f"The run in {source.work_dir} is unfinished: {source.path.name} is from iteration "
                f"{run['iteration']} of {run['iterations']}. `train --resume` finishes it.",
                stacklevel=2,
            )
        return checkpoint
    about, weights = read_model_file(source)
    weights |= frozen_weights(model, about, source.weights, encoder)
    # A model file has no auxiliary head, which only training uses.
    weights |= {k: v for k, v in model.state_dict().items() if k.startswith("auxiliary_head.")}
    inputs = input_settings({"model": about.model, "test_dataloader": about.dataset})
    meta = {"dataset_meta": {"classes": about.classes}, "provenance": about.provenance}
    return {"state_dict": weights, "meta": {**meta, RECORD_KEY: {"inputs": inputs}}}


def load_weights(
    model: nn.Module,
    checkpoint: Mapping[str, Any],
    source: object,
    cfg: Any,
    classes: Sequence[str],
    fix: str = _USE_ITS_CONFIG,
) -> None:
    """Load a checkpoint, if it matches the config in its classes, its settings and every tensor.

    Args:
        model: The segmentor.
        checkpoint: What `read_weights` returned.
        source: The checkpoint's name, for messages.
        cfg: The config that the model was built from.
        classes: The class names of the config's data set.
        fix: The advice that ends a refusal.
    """
    if (saved := _classes_of(checkpoint)) and saved != list(classes):
        changed = [pair for pair in zip(saved, classes, strict=False) if pair[0] != pair[1]]
        example = " ('{}' in place of '{}')".format(*changed[0]) if changed else ""
        raise UserError(
            f"{source} was trained on other classes{example}: it has {len(saved)}, and the config "
            f"has {len(classes)}. {fix}"
        )
    settings, record = input_settings(cfg), record_of(checkpoint)
    require_same(record.get("inputs", {}), settings, source, fix)
    if settings["depth_encoding"] and not record:
        _warn(f"{source} does not record its depth encoding, so that cannot be checked.")

    # A student's checkpoint fits the plain model, and the plain model's fits a student.
    wanted, saved_weights = model.state_dict(), checkpoint["state_dict"]
    weights = {key: value for key, value in wanted.items() if key.startswith(HINTS)}
    weights |= {k: v for k, v in saved_weights.items() if k in wanted or not k.startswith(HINTS)}
    require_fitting(model, weights, source, fix)
    require_same(record.get("modules", {}), module_settings(model), source, fix)
    model.load_state_dict(weights)


def load_starting_weights(
    model: nn.Module,
    checkpoint: Mapping[str, Any],
    source: ModelSource,
    cfg: Any,
    classes: Sequence[str],
) -> None:
    """Load `load_from` for a new run. With other classes, the classifier starts afresh.

    A head with `known_classes` keeps the old classifier as its prior. If the config sets
    `partial_load`, every tensor that fits is loaded, and the log lists the others.

    Args:
        model: The segmentor.
        checkpoint: What `read_weights` returned.
        source: Where it was read from.
        cfg: The config that the model was built from.
        classes: The class names of the config's data set.
    """
    weights, own = dict(checkpoint["state_dict"]), model.state_dict()
    lacks_prior = any(".known." in key for key in own.keys() - weights.keys())
    if lacks_prior or _classes_of(checkpoint) not in ([], list(classes)):
        print_log(f"Fine-tuning {source.weights} with a new classifier.", "current")
        for key, value in own.items():
            if ".conv_seg." in key or ".side_seg." in key or key.endswith(".known.counts"):
                weights[key] = value
            elif ".known." in key and key not in weights:
                classifier = key.replace(".known.classifier.", ".conv_seg.")
                weights[key] = checkpoint["state_dict"].get(classifier, value)
    if cfg.get("partial_load"):
        misfits = _misfits(model, weights)
        for problem, keys in misfits.items():
            _warn(f"{source.weights} {problem} {len(keys)} tensors: {', '.join(keys)}")
        left_out = set().union(*misfits.values())
        model.load_state_dict({k: v for k, v in weights.items() if k not in left_out}, strict=False)
        return
    # A model file is a starting point for any camera, so its depth encoding may change.
    record = {"inputs": {}} if source.is_model_file else record_of(checkpoint)
    start = {"state_dict": weights, "meta": {RECORD_KEY: record}}
    load_weights(model, start, source.weights, cfg, classes, _USE_ITS_CONFIG + _OR_LOAD_PARTLY)


def require_fitting(model: nn.Module, weights: Mapping[str, Any], source: object, fix: str) -> None:
    """Refuse weights whose names or shapes are not exactly the model's.

    Args:
        model: The segmentor.
        weights: The tensors by name.
        source: Their file, for the message.
        fix: The advice that ends the message.
    """
    if found := [f"{what} {first_few(keys, 1)}" for what, keys in _misfits(model, weights).items()]:
        raise UserError(f"{source} does not fit the config's model: it {'; '.join(found)}. {fix}")


def _misfits(model: nn.Module, weights: Mapping[str, Any]) -> dict[str, list[str]]:
    wanted = {key: tensor.shape for key, tensor in model.state_dict().items()}
    shared = [key for key in wanted if key in weights]
    problems = {
        "lacks": [key for key in wanted if key not in weights],
        "has no use here for": [key for key in weights if key not in wanted],
        "has other shapes for": [key for key in shared if weights[key].shape != wanted[key]],
    }
    return {problem: keys for problem, keys in problems.items() if keys}


def _classes_of(checkpoint: Mapping[str, Any]) -> list[str]:
    return list(checkpoint["meta"].get("dataset_meta", {}).get("classes", []))


def _warn(message: str) -> None:
    print_log(message, "current", logging.WARNING)
