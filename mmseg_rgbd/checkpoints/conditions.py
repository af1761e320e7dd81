"""The conditions under which a model was trained and scored, as plain data.

They go into checkpoints and scores files, so that `report` can tell seeds of one experiment from
different experiments, and comparable scores from others.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..config import config_name
from ..datasets.named_settings import spelled_out
from ..files.digest import file_digest, settings_digest
from ..files.settings import nested_dicts
from .resolver import RUN_CONFIG, ModelSource

_TRAINING = (
    *("model", "data_preprocessor", "train_dataloader", "optim_wrapper", "param_scheduler"),
    *("train_cfg", "custom_hooks", "load_from", "partial_load"),
)
# These change no weight or score. The data's contents are recorded instead of its place.
_WITHOUT_EFFECT = {
    *("_scope_", "data_root", "keep_results", "output_dir", "test_cfg", "val_begin"),
    *("val_interval", "num_workers", "persistent_workers", "pin_memory", "prefetch_factor"),
}


def training_settings(cfg: Any) -> dict[str, Any]:
    """Return each setting that shapes the weights, the seed aside, under its dotted name.

    Args:
        cfg: The config.
    """
    return _flat(spelled_out({key: cfg.get(key) for key in _TRAINING}))


def scoring_settings(cfg: Any, stage: str) -> dict[str, Any]:
    """Return the settings that decide a stage's scores, its frames aside.

    Args:
        cfg: The config.
        stage: "val" or "test".
    """
    steps = list(nested_dicts(spelled_out(cfg.get(f"{stage}_dataloader"))))
    model = cfg.get("model", {})
    inference = model.get("module", model).get("test_cfg") or {}  # TTA wraps the model.
    pipeline = next((step["pipeline"] for step in steps if "pipeline" in step), None)
    return {
        "config": config_name(cfg),
        "tta": _flat([step for step in steps if step.get("type") == "TestTimeAug"]),
        "inference": _flat({"mode": "whole", **inference}),
        "pipeline": _flat(pipeline, "test_pipeline"),
        "evaluator": _flat(cfg.get(f"{stage}_evaluator")),
    }


def dataset_name(dataset: Any) -> str:
    """Return a data set's name for tables, such as NYUv2.

    Args:
        dataset: The built data set.
    """
    return type(dataset).__name__.replace("Dataset", " ").strip()


def unwrapped(dataset: Any) -> Any:
    """Return the data set inside any wrappers that seed or repeat it.

    Args:
        dataset: The built data set.
    """
    while hasattr(dataset, "dataset"):
        dataset = dataset.dataset
    return dataset


def frames_of(dataset: Any) -> list[dict[str, Any]]:
    """Return what a data set knows of each of its frames, such as the paths of its files.

    Args:
        dataset: The built data set.
    """
    dataset = unwrapped(dataset)
    return [dataset.get_data_info(index) for index in range(len(dataset))]


def describe_frames(dataset: Any) -> dict[str, Any]:
    """Name a data set's frames, and identify them by their files' contents, in any order.

    Args:
        dataset: The built data set.
    """
    dataset = unwrapped(dataset)
    frames = frames_of(dataset)
    files = "img_path", "depth_path", "seg_map_path"
    contents = sorted("".join(_content(frame.get(key)) for key in files) for frame in frames)
    return {
        "dataset": dataset_name(dataset),
        "split": getattr(dataset, "split", None),
        "count": len(frames),
        "digest": hashlib.sha256("\n".join(contents).encode()).hexdigest()[:16],
    }


def _content(path: str | None) -> str:
    if not path or not os.path.isfile(path):  # mmseg's own data sets also read from object stores.
        return path or ""
    status = os.stat(path)
    return _cached_digest(path, status.st_size, status.st_ctime_ns)


@cache
def _cached_digest(path: str, *version: int) -> str:
    return file_digest(path)


def _flat(value: Any, name: str = "") -> dict[str, Any]:
    if isinstance(value, Mapping):
        parts = [(key, item) for key, item in value.items() if key not in _WITHOUT_EFFECT]
    elif isinstance(value, list | tuple) and (not value or any(nested_dicts(value))):
        parts = list(enumerate(value))
    else:
        # A config can hold a class in place of its name.
        text = json.dumps(value, default=lambda item: getattr(item, "__name__", str(item)))
        return {} if value is None else {name: json.loads(text)}
    branches = (_flat(item, f"{name}.{key}" if name else str(key)) for key, item in parts)
    return {path: leaf for branch in branches for path, leaf in branch.items()}


def model_name(cfg: Any, run: Mapping[str, Any]) -> str:
    """Return a model's name: that of its config or model file, or for a work folder, of its run.

    Args:
        cfg: The config.
        run: The record of the model's training, which may be empty.
    """
    if Path(cfg.filename or "").name != RUN_CONFIG:
        return config_name(cfg)
    return run.get("name", Path(cfg.filename).absolute().parent.name)


def describe_model(source: ModelSource, cfg: Any) -> dict[str, Any]:
    """Identify a model by what decides its results, so that a results folder can record it.

    Args:
        source: The model's weights.
        cfg: The config that it runs with.
    """
    model, dataset = cfg.model.get("module", cfg.model), spelled_out(cfg.test_dataloader.dataset)
    unpadded = {**_flat(model), "data_preprocessor.size": None}  # Only training pads to a size.
    settings = unpadded, _flat(dataset), model.get("test_cfg")
    return {"weights": source.digest(), "config": settings_digest(settings)}
