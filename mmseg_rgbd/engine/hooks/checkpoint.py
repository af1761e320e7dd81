"""Checkpoints that are safe to rotate, to open anywhere, and to test with mmseg's own tools."""

from typing import Any

from mmengine.runner import IterBasedTrainLoop, Runner
from mmseg.registry import HOOKS

from ...checkpoints.loader import load_weights
from ...errors import UserError
from ...files.settings import nested_dicts, plain_data
from ...internals.mmengine_parts import AdaptableRunner, LateRemovalCheckpointHook, is_training
from ..run_state import classes_of, segmentor_of


@HOOKS.register_module()
class SafeCheckpointHook(LateRemovalCheckpointHook):
    """MMEngine's CheckpointHook, with all of its options but `out_dir`, and four differences.

    An old checkpoint is removed only once its successor is saved. A checkpoint holds plain data
    alone, so that `torch.load(weights_only=True)` opens it. In a run that counts iterations,
    `by_epoch=True` saves at least as often as it validates. And under mmseg's `test.py`, a
    checkpoint that does not match the config is refused, as it is by our commands.
    """

    by_epoch: bool
    interval: int
    filename_tmpl: str

    def before_train(self, runner: Runner) -> None:
        if self.out_dir not in (None, runner.work_dir):
            raise UserError("Checkpoints live in the work folder. Set work_dir, not out_dir.")
        if self.by_epoch and isinstance(loop := runner.train_loop, IterBasedTrainLoop):
            self.by_epoch = False
            self.interval = min(self.interval * len(runner.train_dataloader), loop.val_interval)
            self.filename_tmpl = self.filename_tmpl.replace("epoch_", "iter_")
        super().before_train(runner)

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        for state in nested_dicts(checkpoint.get("param_schedulers")):
            # Such as OneCycleLR's method, which a resumed scheduler has anyway.
            for key in [key for key, value in state.items() if callable(value)]:
                del state[key]
        hub = checkpoint["message_hub"]
        hub.update(log_scalars={}, resumed_keys=dict.fromkeys(hub["runtime_info"], True))
        checkpoint.update(meta=plain_data(checkpoint["meta"]), message_hub=plain_data(hub))

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        if not isinstance(runner, AdaptableRunner) and not is_training(runner):
            whole = {"meta": {}, "state_dict": checkpoint, **checkpoint}
            model, cfg = segmentor_of(runner), runner.cfg
            load_weights(model, whole, cfg.load_from, cfg, classes_of(runner))
