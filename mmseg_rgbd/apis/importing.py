"""The `import` command."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config

from ..checkpoints.importers import IMPORTERS, Importer
from ..checkpoints.loader import require_fitting
from ..checkpoints.record import RECORD_KEY, input_settings, model_record
from ..checkpoints.resolver import RUN_CONFIG
from ..config import build_dataset, build_model, load_config
from ..errors import UserError
from ..files.atomic import write_bytes, write_config_text
from ..files.checkpoints import read_checkpoint
from ..files.key_tables import renamed


def import_checkpoint(
    config: str | Path | Config,
    checkpoint: str | Path,
    out: Path,
    *,
    options: Mapping[str, Any] | None = None,
) -> Path:
    """Turn a checkpoint of a baseline's authors into a work folder, and return its checkpoint.

    Args:
        config: The method's config, which names its importer.
        checkpoint: The authors' file.
        out: The new work folder. Its `config.py` has the authors' preprocessing.
        options: Settings to change in the config, by dotted key.
    """
    cfg = load_config(config, options)
    if (importer := IMPORTERS.get(cfg.get("importer"))) is None:
        raise UserError(f"{cfg.filename} names no importer. Give a config of configs/baselines.")
    if held := [*out.glob("*.pth"), *out.glob(RUN_CONFIG)]:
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
    torch.save({"meta": meta, "state_dict": model.state_dict()}, content := BytesIO())
    write_bytes(path := out / "imported_0.pth", content.getvalue())
    write_config_text(out / RUN_CONFIG, text)
    print(f"Wrote {out}. Give it to other commands as --model.")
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
