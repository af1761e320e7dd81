"""The `test` command."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.dist import is_main_process
from mmengine.hooks import EMAHook, Hook
from mmseg.models import EncoderDecoder

from ..checkpoints.conditions import describe_model, frames_of
from ..checkpoints.loader import model_config, size_limit
from ..checkpoints.resolver import latest_checkpoint, names_a_model, resolve_model
from ..config import load_config, set_data_root
from ..engine.edits import prepare_run, use_tta
from ..engine.run_state import segmentor_of
from ..engine.runner import RGBDRunner
from ..errors import UserError
from ..files.frames import result_path
from ..files.results import ResultsFolder
from ..files.settings import class_name, nested_dicts
from ..inference.fast.segmentor import optimize_for_inference


def evaluate(
    config: str | Path | Config | None = None,
    checkpoint: str | Path | None = None,
    *,
    model: str | Path | None = None,
    encoder: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    work_dir: str | Path | None = None,
    data_root: str | Path | None = None,
    seed: int | None = None,
    tta: bool = False,
    extras: Sequence[str] = (),
    out: str | Path | None = None,
    show_dir: str | Path | None = None,
    show: bool = False,
    wait_time: float = 2.0,
    overwrite: bool = False,
    device: str | None = None,
    launcher: str = "none",
) -> dict[str, Any]:
    """Score a model on its test split, and return the scores.

    Args:
        config: A config file, the name of one of ours, or a loaded config.
        checkpoint: Its weights. The default is the last checkpoint in the work folder.
        model: In place of those two, a shipped model, a model file or a work folder.
        encoder: A local copy of a model file's frozen weights, or its folder.
        options: Settings to change in the config, by dotted key.
        work_dir: The folder for the log and the scores file. The default is the run's own, or else
            `work_dirs/NAME`.
        data_root: The data set's folder, in place of the config's.
        seed: A seed in place of the config's.
        tta: Whether to average over scales and flips.
        extras: Further scores to add: "boundaries" and "sizes".
        out: A folder for each prediction, as a label PNG.
        show_dir: A folder for a picture of each frame.
        show: Whether to show each picture in a window.
        wait_time: The seconds for which that window stays.
        overwrite: Whether files that other work made may be replaced.
        device: Where the model runs. The default is a GPU if there is one.
        launcher: How the processes were started: "none", "pytorch", "slurm" or "mpi".
    """
    if config is not None and checkpoint is None and not names_a_model(config):
        prepare_run(located := load_config(config, options), work_dir)
        if latest_checkpoint(checkpoint := located.work_dir) is None:
            raise UserError(f"{checkpoint} holds no checkpoint. Name one after the config.")
    source = resolve_model(model, config, checkpoint)
    cfg = model_config(source, options)
    own_folder = source.work_dir if checkpoint is None else None
    prepare_run(cfg, work_dir or own_folder, seed=seed, device=device, launcher=launcher)
    set_data_root(cfg, data_root, ["test"])
    cfg.load_from = str(source.work_dir or source.weights)
    if tta or cfg.get("tta"):
        use_tta(cfg)
    metric = next(block for block in nested_dicts(cfg.test_evaluator) if "type" in block)
    if extras:
        if "IoUMetric" in class_name(metric):  # It would take the option, and ignore it.
            raise UserError("--boundaries and --sizes need ConfusionMetric as the test_evaluator.")
        metric["extras"] = list(extras)
    if out is not None:
        metric["output_dir"] = str(out)
    if show or show_dir:
        drawing = {"out_dir": show_dir and str(show_dir), "show": show, "wait_time": wait_time}
        hook = {"type": "RGBDVisualizationHook", "interval": 1, **drawing}
        cfg.default_hooks = {**cfg.get("default_hooks", {}), "visualization": hook}
    with size_limit(source):
        runner = RGBDRunner.from_cfg(cfg)
    runner.encoder = encoder
    runner.register_hook(_OptimiseHook(), "LOWEST")
    wanted = (metric.get("output_dir"), ".png"), (show_dir, ".jpg")
    outputs = [(folder, suffix) for folder, suffix in wanted if folder]
    with ExitStack() as results:
        if outputs and is_main_process():
            work, frames = describe_model(source, cfg), frames_of(runner.test_dataloader.dataset)
            for folder, suffix in outputs:
                paths = {result_path(f, folder, suffix): f["img_path"] for f in frames}
                sources = {path.relative_to(folder).as_posix(): paths[path] for path in paths}
                filled = ResultsFolder(folder, "test", work, overwrite, source.weights)
                results.enter_context(filled).claim(sources)
        metrics = runner.test()
    return {**getattr(runner.test_evaluator.metrics[0], "report", {}), **metrics}


class _OptimiseHook(Hook):
    def before_test(self, runner: Any) -> None:
        # EMAHook swaps weights in by their order, which folding changes.
        is_averaged = any(isinstance(hook, EMAHook) for hook in runner.hooks)
        if isinstance(model := segmentor_of(runner), EncoderDecoder) and not is_averaged:
            optimize_for_inference(model, onednn=runner.cfg.onednn, inplace=True)
