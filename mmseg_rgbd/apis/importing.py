"""Turning a checkpoint of a method's authors into a work folder of ours."""

from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config

from ..deploy.importers import IMPORTERS, Importer
from ..engine.compatibility import RECORD_KEY, input_settings, model_record, require_fitting
from ..errors import UserError
from ..files.atomic import replacing
from ..files.checkpoints import read_checkpoint
from ..files.config_text import write_config_text
from ..files.key_tables import renamed
from .config import build_dataset, build_model, load_config


def import_checkpoint(config: str | Path | Config, checkpoint: str | Path, out: Path) -> Path:
    """Write `config.py`, with the authors' preprocessing, and the checkpoint that is returned."""
    cfg = load_config(config)
    if (importer := IMPORTERS.get(cfg.get("importer"))) is None:
        raise UserError(f"{cfg.filename} names no importer. Give a config of configs/baselines.")
    if held := [*out.glob("*.pth"), *out.glob("config.py")]:
        raise UserError(f"{out} already holds {held[0].name}. Give another --out.")
    _require_encoding(cfg, importer)
    cfg.model.data_preprocessor.update(_normalisation(importer))
    cfg.work_dir = str(out)  # Where `test` puts its scores.
    text, model = cfg.pretty_text, build_model(cfg)
    weights = renamed(read_checkpoint(checkpoint)["state_dict"], importer.keys, model.state_dict())
    fix = "Give the config of the method, size and data set that its authors trained it with."
    require_fitting(model, weights, checkpoint, fix)
    for key in importer.reversed_stems:
        weights[key] = weights[key].flip(1)
    model.load_state_dict(weights)

    classes = list(build_dataset(cfg, "test", lazy_init=True).metainfo["classes"])
    meta = {"dataset_meta": {"classes": classes}, RECORD_KEY: model_record(cfg, model)}
    out.mkdir(parents=True, exist_ok=True)
    with replacing(path := out / "imported_0.pth") as partial:
        torch.save({"meta": meta, "state_dict": model.state_dict()}, partial)
    write_config_text(out / "config.py", text)
    return path


def _require_encoding(cfg: Config, importer: Importer) -> None:
    given = input_settings(cfg)["depth_encoding"] or {}
    if importer.encodings and not any(e.items() <= given.items() for e in importer.encodings):
        wanted = " or ".join(map(str, importer.encodings))
        raise UserError(f"The config encodes depth as {given}. These weights need {wanted}.")


def _normalisation(importer: Importer) -> dict[str, Any]:
    """A reversed stem is flipped to read red first, and its statistics with it."""
    colour, depth = (-1 if len(importer.reversed_stems) > stem else 1 for stem in range(2))
    mean, std = ([255 * value for value in values[::colour]] for values in importer.colour)
    depth_mean, depth_std = (list(values[::depth]) for values in importer.depth)
    return dict(mean=mean, std=std, depth_mean=depth_mean, depth_std=depth_std, bgr_to_rgb=True)
