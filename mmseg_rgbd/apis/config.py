"""Finding, loading and adjusting a config."""

from collections.abc import Mapping
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

from mmengine.config import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import DefaultScope
from mmseg.registry import DATASETS, MODELS

from ..engine.compatibility import nested_dicts
from ..engine.conditions import config_name
from ..errors import UserError, first_line
from ..plugin import register_all_modules

_stock_base_path = Config._get_cfg_path


def config_folder(package: str = "mmseg_rgbd") -> Path:
    """Where a package's configs are: inside it if installed, beside it in a checkout."""
    spec = find_spec(package)
    assert spec and spec.origin
    root = Path(spec.origin).parent
    installed = root / ".mim" / "configs"
    return installed if installed.is_dir() else root.parent / "configs"


def load_config(source: str | Path | Config, options: Mapping[str, Any] | None = None) -> Config:
    """Load a file, or one of our configs by name, and apply dotted `options` to it.

    `_base_` may name `mmseg_rgbd::PATH` or `mmseg::PATH`, inside that package's configs.
    """
    register_all_modules(init_default_scope=False)
    try:
        if isinstance(source, Config):
            cfg = deepcopy(source)
        else:
            with patch.object(Config, "_get_cfg_path", staticmethod(_base_path)):
                cfg = Config.fromfile(_find(Path(source)))
        cfg.merge_from_dict(deepcopy(dict(options or {})))  # Merging consumes `_delete_`.
    except UserError:
        raise
    except Exception as error:  # A config is a program, and can fail like one.
        raise UserError(f"Cannot load the config {source}: {first_line(error)}") from error
    if "model" not in cfg:
        raise UserError(f"{source} defines no model. Give a whole config, such as spgnet_nyu.py.")
    return cfg


def prepare_run(
    cfg: Config,
    *,
    work_dir: str | Path | None,
    data_root: str | Path | None,
    seed: int | None,
    launcher: str,
) -> None:
    """Apply the options that training and testing share."""
    cfg.launcher = launcher
    cfg.work_dir = str(work_dir or cfg.get("work_dir") or Path("work_dirs", config_name(cfg)))
    if seed is not None:
        cfg.randomness = {**cfg.get("randomness", {}), "seed": seed}
    set_data_root(cfg, data_root)


def set_data_root(cfg: Config, data_root: str | Path | None) -> None:
    if data_root is not None:
        loaders = [cfg.get(f"{stage}_dataloader") for stage in ("train", "val", "test")]
        for dataset in nested_dicts(loaders):
            if "data_root" in dataset:
                dataset["data_root"] = str(data_root)


def build_dataset(cfg: Config, stage: str, **options: Any) -> Any:
    with DefaultScope.overwrite_default_scope("mmseg"):
        return DATASETS.build({**cfg[f"{stage}_dataloader"].dataset, **options})


def build_model(cfg: Config) -> Any:
    """The config's model for inference in one process, with random weights."""
    with DefaultScope.overwrite_default_scope("mmseg"):
        model = MODELS.build({"data_preprocessor": cfg.get("data_preprocessor"), **cfg.model})
    return revert_sync_batchnorm(model).eval()


def _find(path: Path) -> Path:
    if path.expanduser().is_file():
        return path.expanduser()
    # Only a bare name or configs/...: a mistyped path must not quietly become one of our configs.
    if len(path.parts) == 1 or path.parts[:1] == ("configs",):
        name = path.name.removesuffix(".py")
        for candidate in config_folder().rglob("*.py"):
            if candidate.stem == name:
                return candidate
    raise UserError(f"{path}: no such config. Give a file, or a name from {config_folder()}.")


def _base_path(base: str, child: str) -> tuple[str, str | None]:
    # MMEngine's own `::` knows neither this package nor the fork's name for mmseg.
    package, separator, inside = base.partition("::")
    if separator and package in ("mmseg_rgbd", "mmseg"):
        return str(config_folder(package) / inside), None
    return _stock_base_path(base, child)
