"""Completes a config for RGBDRunner, so that the saved config shows all that the run does."""

from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from mmengine.config import Config

from ..config import config_path
from ..datasets.named_settings import spelled_out
from ..files.settings import class_name, nested_dicts
from ..plugin import registered_classes

_SETTINGS = "runner_type", "onednn", "fused_optimizer", "frame_cache_gb"


@cache
def _runtime() -> dict[str, Any]:
    return Config.fromfile(config_path("_base_/runtime.py")).to_dict()


def our_hooks() -> dict[str, Any]:
    """Return, by name, the hooks of `_base_/runtime.py` that MMEngine has no counterpart of."""
    stock = "logger", "checkpoint", "visualization"
    return {name: hook for name, hook in _runtime()["default_hooks"].items() if name not in stock}


def with_defaults(cfg: Any) -> Config:
    """Return a copy of a config with our hooks and settings added wherever it has none of its own.

    Args:
        cfg: Any mmseg config.
    """
    settings = {key: _runtime()[key] for key in _SETTINGS}
    # Without formatting, which would run yapf for the log and again for every checkpoint.
    content = deepcopy({"launcher": "none", **settings, **cfg})
    cfg = Config(content, "# Completed.", getattr(cfg, "filename", None), format_python_code=False)
    imports = cfg.get("custom_imports") or {}
    names = np.atleast_1d(imports.get("imports", [])).tolist()  # One name may stand alone.
    cfg.custom_imports = {**imports, "imports": list(dict.fromkeys(["mmseg_rgbd", *names]))}

    stock_saving = {"type": "CheckpointHook", "interval": 1}
    cfg.default_hooks = {**our_hooks(), "checkpoint": stock_saving, **cfg.get("default_hooks", {})}
    saving = cfg.default_hooks.checkpoint
    if isinstance(saving, dict) and saving["type"] == "CheckpointHook":
        saving["type"] = "SafeCheckpointHook"
    if class_name(loop := cfg.get("train_cfg") or {}) == "IterBasedTrainLoop":
        loop.pop("max_epochs", None)  # Inherited from a base that counts epochs.
        cfg.log_processor = {"by_epoch": False, **cfg.get("log_processor", {})}
    wrapper = cfg.get("optim_wrapper") or {}
    is_ours = class_name(cfg.model.get("backbone", {})) in registered_classes()
    if is_ours and wrapper.get("constructor") == "LearningRateDecayOptimizerConstructor":
        wrapper["constructor"] = "LayerDecayConstructor"  # mmseg's knows only three backbones.

    preprocessor = cfg.model.get("data_preprocessor") or {}
    if preprocessor.get("size", ()) is None and not preprocessor.get("size_divisor"):
        steps = nested_dicts(spelled_out(cfg.get("train_dataloader")))
        crops = [step["crop_size"] for step in steps if class_name(step) == "RandomCrop"]
        preprocessor["size"] = tuple(np.broadcast_to(crops[-1], 2).tolist()) if crops else None
    return cfg
