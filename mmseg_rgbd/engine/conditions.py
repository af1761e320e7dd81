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

from .compatibility import nested_dicts

_TRAINING = (
    "model",
    "data_preprocessor",
    "train_dataloader",
    "optim_wrapper",
    "param_scheduler",
    "train_cfg",
    "custom_hooks",
    "load_from",
)
# These change no weight or score. The data's contents are recorded instead of its place.
_WITHOUT_EFFECT = {
    "_scope_",
    "data_root",
    "keep_results",
    "num_workers",
    "output_dir",
    "persistent_workers",
    "pin_memory",
    "prefetch_factor",
    "test_cfg",
    "val_begin",
    "val_interval",
}


def config_name(cfg: Any) -> str:
    return Path(cfg.filename or "run").stem


def training_settings(cfg: Any) -> dict[str, Any]:
    """Each setting that shapes the weights, the seed aside, under its dotted name."""
    return _flat({key: cfg.get(key) for key in _TRAINING})


def scoring_settings(cfg: Any, stage: str) -> dict[str, Any]:
    """How the "val" or "test" stage scores, its frames aside."""
    steps = list(nested_dicts(cfg.get(f"{stage}_dataloader")))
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
    return type(dataset).__name__.replace("Dataset", " ").strip()


def unwrapped(dataset: Any) -> Any:
    """The data set inside wrappers that seed or repeat it."""
    while hasattr(dataset, "dataset"):
        dataset = dataset.dataset
    return dataset


def describe_frames(dataset: Any) -> dict[str, Any]:
    """Name a data set's frames, and identify them by their files' contents, in any order."""
    dataset = unwrapped(dataset)
    frames = [dataset.get_data_info(index) for index in range(len(dataset))]
    contents = sorted(
        "".join(_content(frame.get(key)) for key in ("img_path", "depth_path", "seg_map_path"))
        for frame in frames
    )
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
    return _file_digest(path, status.st_size, status.st_ctime_ns)


@cache
def _file_digest(path: str, *version: int) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def _flat(value: Any, name: str = "") -> dict[str, Any]:
    if isinstance(value, Mapping):
        parts = [(key, item) for key, item in value.items() if key not in _WITHOUT_EFFECT]
    elif isinstance(value, list | tuple) and (not value or any(nested_dicts(value))):
        parts = list(enumerate(value))
    else:
        # A config can hold a class in place of its name.
        text = json.dumps(value, default=lambda item: getattr(item, "__name__", str(item)))
        return {} if value is None else {name: json.loads(text)}
    return {
        path: leaf
        for key, item in parts
        for path, leaf in _flat(item, f"{name}.{key}" if name else str(key)).items()
    }
