"""Checkpoint rotation that never leaves a run without a whole checkpoint."""

from pathlib import Path
from typing import Any

from mmengine.fileio import LocalBackend
from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..errors import UserError
from ..evaluation.scores import SCORE_NAMES


class _LateRemoval(LocalBackend):
    def __init__(self) -> None:
        self.pending: list[Path] = []

    def remove(self, filepath: str | Path) -> None:
        self.pending.append(Path(filepath))


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """MMEngine's hook, but an old checkpoint goes only once its successor is saved."""

    _default_greater_keys = (*CheckpointHook._default_greater_keys, *SCORE_NAMES)

    def before_train(self, runner: Runner) -> None:
        if self.out_dir not in (None, runner.work_dir):
            raise UserError("Checkpoints live in the work folder. Set work_dir, not out_dir.")
        super().before_train(runner)
        self.file_backend = _LateRemoval()

    def _save_checkpoint(self, runner: Runner) -> None:
        super()._save_checkpoint(runner)
        self._remove_superseded()

    def _save_best_checkpoint(self, runner: Runner, metrics: Any) -> None:
        super()._save_best_checkpoint(runner, metrics)
        self._remove_superseded()

    def _remove_superseded(self) -> None:
        while self.file_backend.pending:
            path = self.file_backend.pending.pop()
            # A copied run remembers its best checkpoint in the folder that it came from.
            if path.parent == Path(self.out_dir):
                path.unlink(missing_ok=True)
