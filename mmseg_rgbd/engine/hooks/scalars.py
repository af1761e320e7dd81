"""Logs what the fusion blocks have learnt, such as each CCM's alpha and gamma."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ...interfaces import LogsScalars


@HOOKS.register_module()
class FusionScalarsHook(Hook):
    """Logs each module's `logged_scalars()` at the start and after every epoch.

    Args:
        interval: It also logs them after each so many steps.
    """

    def __init__(self, *, interval: int = 1000) -> None:
        self.interval = interval

    def before_train(self, runner: Runner) -> None:
        self._log(runner, runner.iter)

    def after_train_iter(self, runner: Runner, batch_idx: int, **_: Any) -> None:
        if self.every_n_train_iters(runner, self.interval):
            self._log(runner, runner.iter + 1)

    def after_train_epoch(self, runner: Runner) -> None:
        self._log(runner, runner.iter)

    def _log(self, runner: Runner, step: int) -> None:
        scalars: dict[str, float] = {}
        for name, module in runner.model.named_modules():
            if isinstance(module, LogsScalars):
                name, values = name.removeprefix("module."), module.logged_scalars()
                text = "  ".join(f"{key}: {value:.4f}" for key, value in values.items())
                runner.logger.info(f"{name}  {text}")
                scalars |= {f"{name}/{key}": value for key, value in values.items()}
        if scalars:
            runner.visualizer.add_scalars(scalars, step=step)
