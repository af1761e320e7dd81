"""Keeps the run's record, and hands it to checkpoints and scores files."""

from copy import deepcopy
from typing import Any

from mmengine.dist import all_reduce, get_world_size
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ..evaluation.costs import count_parameters
from ..evaluation.metric import ConfusionMetric
from .compatibility import RECORD_KEY
from .conditions import config_name, describe_frames, scoring_settings, training_settings


class RunRecordHook(Hook):
    """`run` says what was trained, on which frames, how far, and with what loss in each epoch."""

    def __init__(self, cfg: Any) -> None:
        # Read now, as building a model can change its config.
        self.name = config_name(cfg)
        self.settings = training_settings(cfg)
        self.scoring = {stage: scoring_settings(cfg, stage) for stage in ("val", "test")}
        self.run: dict[str, Any] = {}

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        self.run = deepcopy(checkpoint["meta"].get(RECORD_KEY, {}).get("run", {}))

    def before_train(self, runner: Runner) -> None:
        before = self.run if runner.iter else {}  # Fine-tuning starts a record of its own.
        settings = {**self.settings, "processes": get_world_size()}
        frames = describe_frames(runner.train_dataloader.dataset)
        if before:
            settings.pop("load_from", None)  # It may now name the checkpoint being resumed.
            carried = before["settings"].keys() & {"load_from", "changed_at_iteration"}
            settings |= {key: before["settings"][key] for key in carried}
            if (settings, frames) != (before["settings"], before["frames"]):
                settings["changed_at_iteration"] = runner.iter
        steps = len(runner.train_dataloader)
        self.run = {
            "name": before.get("name", self.name),
            "seed": runner.seed,
            "settings": settings,
            "frames": frames,
            "parameters": count_parameters(runner.model),
            "iteration": runner.iter,
            "iterations": runner.max_iters,
            "iterations_per_epoch": steps,
            "epoch_loss": before.get("epoch_loss", []),
        }

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        loss = outputs["loss"].detach().clone()
        all_reduce(loss, "mean")
        steps, means = self.run["iterations_per_epoch"], self.run["epoch_loss"]
        epoch, step = divmod(runner.iter, steps)
        means += [None] * (epoch + 1 - len(means))
        so_far = loss.item() if means[epoch] is None else means[epoch]
        means[epoch] = so_far + (loss.item() - so_far) / (step + 1)
        self.run["iteration"] = runner.iter + 1
        if step + 1 == steps:
            runner.logger.info(f"Mean training loss of epoch {epoch + 1}: {means[epoch]:.4f}")

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        checkpoint["meta"][RECORD_KEY]["run"] = self.run

    def before_val(self, runner: Runner) -> None:
        self._tell_metrics(runner.val_loop, "val")

    def before_test(self, runner: Runner) -> None:
        self._tell_metrics(runner.test_loop, "test")

    def _tell_metrics(self, loop: Any, stage: str) -> None:
        for metric in loop.evaluator.metrics:
            if isinstance(metric, ConfusionMetric):
                frames = describe_frames(loop.dataloader.dataset)
                scoring = {"stage": stage, "frames": frames, **self.scoring[stage]}
                metric.conditions = {"scoring": scoring, "run": deepcopy(self.run) or None}
