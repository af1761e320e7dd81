"""Loading trained models from checkpoints, work folders and model files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmengine.config import Config

from ..deploy.encoders import encoder_weights, fetch_encoders
from ..deploy.model_file import is_model_file, read_model_file
from ..engine.compatibility import load_weights, record_of, require_fitting
from ..engine.conditions import config_name
from ..engine.work_dir import latest_checkpoint
from ..errors import UserError
from ..files.checkpoints import read_checkpoint
from .config import build_model, load_config
from .trained import TrainedModel


def load_models(
    paths: Sequence[str | Path],
    options: Mapping[str, Any] | None = None,
    *,
    encoder: str | Path | None = None,
    **settings: Any,
) -> list[TrainedModel]:
    """Each is a model's name or file, a work folder, or a config with its checkpoint after it."""
    models, remaining = [], iter(paths)
    for path in remaining:
        if is_model_file(path):
            models.append(load_model_file(path, options, encoder=encoder, **settings))
            continue
        if Path(path).is_dir():
            checkpoint: str | Path | None = latest_checkpoint(path)
            if checkpoint is None:
                raise UserError(f"{path} holds no checkpoint. Give one run's work folder.")
            path = Path(path, "config.py")
        elif str(path).endswith(".pth") or (checkpoint := next(remaining, None)) is None:
            raise UserError(
                f"{path} is no model file, work folder, or config with its checkpoint after it."
            )
        models.append(load_checkpoint(load_config(path, options), checkpoint, **settings))
    return models


def load_checkpoint(
    config: str | Path | Config, checkpoint: str | Path, **settings: Any
) -> TrainedModel:
    """`settings` are TrainedModel's."""
    cfg, saved = load_config(config), read_checkpoint(checkpoint)
    run, name = record_of(saved, checkpoint).get("run", {}), config_name(cfg)
    if name == "config":  # A work folder's copy.
        name = run.get("name", Path(cfg.filename).absolute().parent.name)
    trained = TrainedModel(cfg, build_model(cfg), name, run, **settings)
    load_weights(trained.model, saved, checkpoint, cfg, trained.classes)
    return trained


def load_model_file(
    path: str | Path,
    options: Mapping[str, Any] | None = None,
    *,
    encoder: str | Path | None = None,
    **settings: Any,
) -> TrainedModel:
    """`encoder` is a local copy of the frozen weights, or its folder, in place of the model hub."""
    about, weights = read_model_file(path)
    meta = {"classes": about.classes, "palette": about.palette}
    content = {
        "model": about.model,
        "test_dataloader": {"dataset": {**about.dataset, "data_root": "data", "metainfo": meta}},
        "test_evaluator": {"type": "ConfusionMetric", "absent_classes": about.absent_classes},
    }
    cfg = load_config(Config(content), options)
    model = build_model(cfg)
    fetch_encoders(model, about, encoder)
    weights |= encoder_weights(model, about, path, "Give the original ones as --encoder.")
    require_fitting(model, weights, path, "Export it again.")
    model.load_state_dict(weights)
    return TrainedModel(cfg, model, Path(path).stem, about.provenance, **settings)
