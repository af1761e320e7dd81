"""Finding and loading a config, and building what it describes."""

import inspect
from collections.abc import Mapping, Sequence
from copy import deepcopy
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.runner import Runner
from mmseg.registry import DATASETS, MODELS
from torch.utils.data import DataLoader

from .datasets.named_settings import NAMED_SETTINGS, lift_setting
from .errors import UserError, first_few, first_line
from .files.settings import nested_dicts
from .internals.mmengine_parts import bases_found_by, mmseg_scope
from .plugin import register_all_modules

STAGES = ("train", "val", "test")
# The keys that an option may add to the parts of a config that no constructor checks.
_TOP_LEVEL = {"activation_checkpointing", "compile", "custom_imports", "efficient_conv_bn_eval"}
_TOP_LEVEL |= {"find_unused_parameters", "model_wrapper_cfg", "runner_type", "sync_bn", "device"}
_TOP_LEVEL |= {"frame_cache_gb", "fused_optimizer", "importer", "onednn", "partial_load"}
_TOP_LEVEL |= {"tta", "tta_model", "tta_pipeline", *inspect.signature(Runner).parameters}
_KNOWN_KEYS = {f"{s}_dataloader": {*inspect.signature(DataLoader).parameters} for s in STAGES}
_KNOWN_KEYS |= {"": _TOP_LEVEL, "model.test_cfg": {"mode", "crop_size", "stride"}}


def config_path(name: str) -> str:
    """Return the path of one of our configs, for another config's `_base_`.

    `_base_ = __import__("mmseg_rgbd").config_path("spgnet_nyu")` works in every mmseg tool.

    Args:
        name: A config's name, or its path inside our `configs` folder. With `mmseg::` in front, it
            is one of MMSegmentation's.
    """
    package, _, inside = name.rpartition("::")
    root = Path(str(import_module(package or "mmseg_rgbd").__file__)).parent
    # The configs lie inside an installed package, and beside the package in a checkout.
    folder = root / ".mim/configs" if (root / ".mim/configs").is_dir() else root.parent / "configs"
    if (folder / inside).is_file():
        return str(folder / inside)
    whole = {path.stem: path for path in folder.rglob("*.py") if "_base_" not in path.parts}
    if (stem := Path(inside).name.removesuffix(".py")) in whole:
        return str(whole[stem])
    longer = [other for other in sorted(whole) if set(stem.split("_")) <= set(other.split("_"))]
    nearest = sorted(longer, key=len) or get_close_matches(stem, whole)
    hint = f" The nearest names are {first_few(nearest, 4)}." if nearest else ""
    raise UserError(f"{inside}: no such config.{hint} Give a file, or a name from {folder}.")


def load_config(source: str | Path | Config, options: Mapping[str, Any] | None = None) -> Config:
    """Load a config, and change settings in it as `--cfg-options` does.

    Args:
        source: A file, the name of one of our configs, or a loaded config, which is copied.
        options: New values by dotted key. A key that starts with `dataset.` sets that option in
            the data sets of all three loaders. An unknown key is refused.
    """
    try:
        if isinstance(source, Config):
            cfg = deepcopy(source)
        else:
            with bases_found_by(config_path):
                cfg = Config.fromfile(_find(Path(source)))
        for key, value in (options or {}).items():
            _apply(cfg, key, value)
    except UserError:
        raise
    except Exception as error:  # A config is a program, and can fail like one.
        raise UserError(f"Cannot load the config {source}: {first_line(error)}") from error
    if "model" not in cfg or not {"train_dataloader", "test_dataloader"} & cfg.keys():
        raise UserError(f"{source} defines no model and data. Give a whole config.")
    register_all_modules(init_default_scope=False)
    return cfg


def config_name(cfg: Config) -> str:
    """Return the name of a config's file, without its suffix.

    Args:
        cfg: The config.
    """
    return Path(cfg.filename or "run").stem


def set_data_root(
    cfg: Config, data_root: str | Path | None, stages: Sequence[str] = STAGES
) -> None:
    """Point a config's data sets at another folder, as `--data-root` does.

    Args:
        cfg: The config, which is changed in place.
        data_root: The new folder, or None to change nothing.
        stages: The loaders that will be used. They must all read one folder.
    """
    if data_root is None:
        return
    used = nested_dicts([cfg.get(f"{stage}_dataloader") for stage in stages])
    roots = {Path(dataset["data_root"]) for dataset in used if "data_root" in dataset}
    if len(roots) > 1:
        raise UserError(
            f"--data-root names one folder, but the config reads {first_few(sorted(roots))}. Leave "
            "it out, and set each data set's data_root in the config."
        )
    for dataset in nested_dicts([cfg.get(f"{stage}_dataloader") for stage in STAGES]):
        if "data_root" in dataset and Path(dataset["data_root"]) in roots:
            dataset["data_root"] = str(data_root)


def build_dataset(cfg: Config, stage: str, **options: Any) -> Any:
    """Build one of a config's data sets.

    Args:
        cfg: The config.
        stage: "train", "val" or "test".
        **options: Options of the data set that replace the config's.
    """
    with mmseg_scope():
        return DATASETS.build({**cfg[f"{stage}_dataloader"].dataset, **options})


def build_model(cfg: Config) -> Any:
    """Build a config's model with random weights, for inference in one process.

    Args:
        cfg: The config.
    """
    with mmseg_scope():
        model = MODELS.build({"data_preprocessor": cfg.get("data_preprocessor"), **cfg.model})
    return revert_sync_batchnorm(model).eval()


def _find(path: Path) -> str | Path:
    if path.expanduser().is_file():
        return path.expanduser()
    # Only a bare name or configs/...: a mistyped path must not quietly become one of our configs.
    if len(path.parts) == 1 or path.parts[:1] == ("configs",):
        return config_path(path.name)
    raise UserError(f"{path}: no such config. Give a file, or the name of one of ours.")


def _apply(cfg: Config, key: str, value: Any) -> None:
    keys = [key]
    if key.partition(".")[0] == "dataset":
        if (name := key.split(".")[:2][-1]) in NAMED_SETTINGS:
            lift_setting(cfg, name)
        keys = [f"{stage}_dataloader.{key}" for stage in STAGES if cfg.get(f"{stage}_dataloader")]
    for each in keys:
        _require_known(cfg, each.split("."), value)
        cfg.merge_from_dict({each: deepcopy(value)})  # Merging consumes `_delete_`.


def _require_known(present: Any, path: list[str], value: Any, parent: str = "") -> None:
    """Refuse a key that nothing would read. A class refuses its own unknown options."""
    name, *rest = path
    known = _KNOWN_KEYS.get(parent)
    if known and name not in {*known, *present, "_delete_"}:
        close = get_close_matches(name, {*known, *present}, 1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise UserError(f"{parent or 'The config'} has no setting named '{name}'.{hint}")
    inner = present.get(name) if isinstance(present.get(name), Mapping) else {}
    given = {".".join(rest): value} if rest else value if isinstance(value, Mapping) else {}
    for key, item in given.items():
        _require_known(inner, str(key).split("."), item, f"{parent}.{name}".lstrip("."))
