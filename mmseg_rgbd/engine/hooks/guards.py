"""Hooks that stop a run which could only give a wrong result."""

import math
from typing import Any

import torch
from mmengine.hooks import CheckpointHook, EarlyStoppingHook, Hook
from mmengine.runner import Runner
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import HOOKS

from ...checkpoints.record import input_settings
from ...checkpoints.resolver import latest_checkpoint
from ...errors import UserError
from ...files.settings import nested_dicts
from ...internals.mmengine_parts import is_training
from ..run_state import classes_of, segmentor_of


@HOOKS.register_module()
class SetupCheckHook(Hook):
    """Refuses a config whose parts disagree, or that would choose a model on the test split."""

    priority = "HIGHEST"

    def before_run(self, runner: Runner) -> None:
        input_settings(runner.cfg)
        wanted = len(classes_of(runner))
        for name, head in segmentor_of(runner).named_modules():
            if isinstance(head, BaseDecodeHead) and head.num_classes != wanted:
                raise UserError(
                    f"model.{name} has {head.num_classes} classes, but the data set has {wanted}. "
                    f"Set model.{name}.num_classes={wanted}."
                )
        splits = [part.get("split") for part in nested_dicts(runner.cfg.get("val_dataloader"))]
        stops = any(isinstance(hook, EarlyStoppingHook) for hook in runner.hooks)
        picks = any(isinstance(hook, CheckpointHook) and hook.save_best for hook in runner.hooks)
        if is_training(runner) and (stops or picks) and "test" in splits:
            raise UserError(
                "save_best or early stopping would choose a checkpoint on the test split. Validate "
                "on another: for NYUv2, train on split='fit' and validate on split='val'."
            )


@HOOKS.register_module()
class FiniteGuardHook(Hook):
    """Stops a run whose numbers are no longer finite, before it can replace a good checkpoint."""

    priority = "HIGHEST"

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        if not math.isfinite(loss := outputs["loss"].item()):
            raise _stop(runner, f"The loss is {loss}", runner.iter + 1)

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        # The last step's loss is finite even if its update was not.
        for name, tensor in checkpoint["state_dict"].items():
            if not torch.isfinite(tensor).all():
                raise _stop(runner, f"{name} is not finite", checkpoint["meta"]["iter"])


def _stop(runner: Runner, problem: str, iteration: int) -> UserError:
    last = latest_checkpoint(runner.work_dir)
    kept = f"The last good checkpoint is {last}." if last else "No checkpoint was saved."
    return UserError(
        f"{problem} at iteration {iteration}, so training stopped. {kept} Try a lower "
        "learning rate, or full precision."
    )
