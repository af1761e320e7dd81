"""Keeps the record of a run, and hands it to checkpoints, scores files and the work folder."""

import re
from copy import deepcopy
from pathlib import Path
from typing import Any

from mmengine.dist import all_reduce, get_world_size, is_main_process
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ...checkpoints.conditions import describe_frames, scoring_settings, training_settings
from ...checkpoints.record import RECORD_KEY, model_record, record_of, require_same
from ...checkpoints.resolver import RUN_CONFIG, latest_checkpoint
from ...config import config_name
from ...errors import UserError
from ...evaluation.costs import count_parameters
from ...evaluation.metric import ConfusionMetric
from ...files.atomic import write_config_text
from ...files.settings import plain_data
from ...internals.mmengine_parts import is_resuming, make_current
from ..run_state import classes_of, segmentor_of

_RESUME_FIX = "Resume with the options that the run began with, or start anew through load_from."
# Options of the training set that change what its files mean.
_MEANINGS = re.compile(r"train_dataloader.*(reduce_zero_label|depth_scale|max_depth)")


@HOOKS.register_module()
class RunRecordHook(Hook):
    """Records what was trained, on which frames, how far, and with what loss in each epoch.

    It writes the work folder's `config.py`, refuses to resume with another schedule or other
    frames, and scores a resumed run that was stopped in its last validation.
    """

    def __init__(self) -> None:
        self.run: dict[str, Any] = {}

    def before_run(self, runner: Runner) -> None:
        make_current(runner)

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        self.run = deepcopy(record_of(checkpoint).get("run", {}))
        if is_resuming(runner):
            self._require_resumable(runner, checkpoint)
            # MMEngine compares pickles, in which a tuple differs from the list that we store.
            if checkpoint["meta"].get("dataset_meta", {}).get("classes") == classes_of(runner):
                checkpoint["meta"]["dataset_meta"] = runner.train_dataloader.dataset.metainfo

    def before_train(self, runner: Runner) -> None:
        before = self.run if runner.iter else {}  # Fine-tuning starts a record of its own.
        settings = {**training_settings(runner.cfg), "processes": get_world_size()}
        if before:
            settings.pop("load_from", None)  # It gave only the first weights, which stay on record.
            carried = before["settings"].keys() & {"load_from", "changed_at_iteration"}
            settings |= {key: before["settings"][key] for key in carried}
            if settings != before["settings"]:
                settings["changed_at_iteration"] = runner.iter
        self.run = {
            "name": before.get("name", config_name(runner.cfg)),
            "seed": runner.seed,
            "settings": settings,
            "frames": describe_frames(runner.train_dataloader.dataset),
            "parameters": count_parameters(runner.model),
            "iteration": runner.iter,
            "iterations": runner.max_iters,
            "iterations_per_epoch": len(runner.train_dataloader),
            "epoch_loss": before.get("epoch_loss", []),
        }
        runner.cfg.merge_from_dict({"randomness.seed": runner.seed})
        if is_main_process():
            saved = deepcopy(runner.cfg)
            for key in "device", "experiment_name":  # They belong to this process alone.
                saved.pop(key, None)
            # Not under the config's own name, which would make mim's search for it ambiguous.
            write_config_text(Path(runner.work_dir, RUN_CONFIG), saved.pretty_text + "\n")
        is_scored = any(Path(runner.work_dir).glob(f"*/*val_scores_iter_{runner.iter}.json"))
        self._owes_validation = runner.iter >= runner.max_iters and not is_scored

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

    def after_train(self, runner: Runner) -> None:
        if self._owes_validation and runner.val_loop is not None:
            runner.message_hub.update_info("iter", runner.iter - 1)  # As after the last step.
            runner.val_loop.run()

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        record = model_record(runner.cfg, segmentor_of(runner))
        checkpoint["meta"][RECORD_KEY] = {**record, "schedule": _schedule(runner), "run": self.run}

    def before_val(self, runner: Runner) -> None:
        self._tell_metrics(runner.val_loop, "val")

    def before_test(self, runner: Runner) -> None:
        self._tell_metrics(runner.test_loop, "test")

    def _tell_metrics(self, loop: Any, stage: str) -> None:
        for metric in loop.evaluator.metrics:
            if isinstance(metric, ConfusionMetric):
                frames = describe_frames(loop.dataloader.dataset)
                settings = scoring_settings(loop.runner.cfg, stage)
                scoring = {"stage": stage, "frames": frames, **settings}
                metric.conditions = {"scoring": scoring, "run": deepcopy(self.run) or None}

    def _require_resumable(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        source = latest_checkpoint(runner.work_dir)
        if "optimizer" not in checkpoint or "message_hub" not in checkpoint:
            raise UserError(f"{source} holds no optimiser state. Fine-tune it through load_from.")
        schedule = record_of(checkpoint).get("schedule", {})
        require_same(schedule, _schedule(runner), source, _RESUME_FIX)
        if not self.run:
            return
        then, now = self.run["settings"], training_settings(runner.cfg)
        meanings = {key: then.get(key) for key in {*then, *now} if _MEANINGS.fullmatch(key)}
        require_same(meanings, now, source, _RESUME_FIX)
        frames = describe_frames(runner.train_dataloader.dataset)
        if frames["digest"] != self.run["frames"]["digest"]:
            raise UserError(
                f"{source} was trained on other frames or labels than the split now holds. "
                "Restore them, or start a new run through load_from."
            )


def _schedule(runner: Runner) -> dict[str, Any]:
    """Return the settings that a resumed run would silently take from its checkpoint."""
    optimizer = runner.cfg.optim_wrapper.get("optimizer")
    settings = {"optimizer": optimizer, "param_scheduler": runner.cfg.get("param_scheduler")}
    return plain_data({"iterations": runner.max_iters, **settings})
