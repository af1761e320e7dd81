"""Stops a run whose numbers are no longer finite, before it can replace a good checkpoint."""

import math
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ..errors import UserError
from .work_dir import latest_checkpoint


class FiniteGuardHook(Hook):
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
