"""Testing a checkpoint."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.hooks import EMAHook, Hook
from mmseg.models import EncoderDecoder

from ..deploy.fast import optimize_for_inference
from ..engine.compatibility import nested_dicts
from ..engine.runner import RGBDRunner
from ..engine.work_dir import latest_checkpoint
from ..errors import UserError
from .config import load_config, prepare_run


def evaluate(
    config: str | Path | Config,
    checkpoint: str | Path | None = None,
    *,
    work_dir: str | Path | None = None,
    data_root: str | Path | None = None,
    seed: int | None = None,
    tta: bool = False,
    extras: Sequence[str] = (),
    out: str | Path | None = None,
    show_dir: str | Path | None = None,
    show: bool = False,
    wait_time: float = 2.0,
    launcher: str = "none",
) -> dict[str, Any]:
    """Score a checkpoint, by default the work folder's last, on the config's test split."""
    cfg = load_config(config)
    prepare_run(cfg, work_dir=work_dir, data_root=data_root, seed=seed, launcher=launcher)
    checkpoint = checkpoint or latest_checkpoint(cfg.work_dir)
    if checkpoint is None:
        raise UserError(f"{cfg.work_dir} holds no checkpoint. Name one after the config.")
    cfg.load_from = str(checkpoint)
    if tta or cfg.get("tta"):
        _use_tta(cfg)
    if extras:
        if "IoUMetric" in str(_first_metric(cfg)["type"]):  # It would take the option, unheeded.
            raise UserError("--boundaries and --sizes need ConfusionMetric as the test_evaluator.")
        _first_metric(cfg)["extras"] = list(extras)
    if out is not None:
        _first_metric(cfg)["output_dir"] = str(out)
    if show or show_dir:
        cfg.setdefault("default_hooks", {})["visualization"] = {
            "type": "RGBDVisualizationHook",
            "interval": 1,
            "out_dir": show_dir and str(show_dir),
            "show": show,
            "wait_time": wait_time,
        }
    runner = RGBDRunner.from_cfg(cfg)
    runner.register_hook(_OptimiseHook(), "LOWEST")
    metrics = runner.test()
    return {**getattr(runner.test_evaluator.metrics[0], "report", {}), **metrics}


class _OptimiseHook(Hook):
    def before_test(self, runner: Any) -> None:
        # EMAHook swaps weights in by their order, which folding changes.
        is_averaged = any(isinstance(hook, EMAHook) for hook in runner.hooks)
        if isinstance(runner.segmentor, EncoderDecoder) and not is_averaged:
            optimize_for_inference(runner.segmentor, inplace=True)


def _first_metric(cfg: Config) -> dict[str, Any]:
    return next(block for block in nested_dicts(cfg.test_evaluator) if "type" in block)


def _use_tta(cfg: Config) -> None:
    if "tta_pipeline" not in cfg or "tta_model" not in cfg:
        raise UserError("--tta needs tta_pipeline and tta_model. Add them to the config.")
    dataset = cfg.test_dataloader.dataset
    if not any("encoding" in step for step in cfg.tta_pipeline) and any(
        "encoding" in step for step in dataset.pipeline
    ):
        raise UserError("tta_pipeline is for colour alone. Write one that loads and encodes depth.")
    dataset.pipeline = cfg.tta_pipeline
    cfg.model = {**cfg.tta_model, "module": cfg.model}
