"""The private parts of MMEngine and mmseg that we use, under public names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import walk_stack
from typing import Any

from mmengine.config import Config
from mmengine.fileio import LocalBackend
from mmengine.hooks import CheckpointHook
from mmengine.registry import DefaultScope
from mmengine.runner import Runner

from . import PROCESS_STATE, swapped


@contextmanager
def mmseg_scope() -> Iterator[None]:
    """Build from mmseg's registries inside the context. MMEngine's own is not thread-safe."""
    with PROCESS_STATE, DefaultScope.overwrite_default_scope("mmseg"):
        yield


@contextmanager
def bases_found_by(find: Callable[[str], str]) -> Iterator[None]:
    """Let a config's `_base_` be `mmseg_rgbd::PATH` or `mmseg::PATH` inside the context.

    MMEngine's own `::` knows neither this package nor the fork's name for mmseg.

    Args:
        find: Turns such a name into a path.
    """

    def base_path(base: str, child: str) -> tuple[str, str | None]:
        is_ours = base.startswith(("mmseg_rgbd::", "mmseg::"))
        return (find(base), None) if is_ours else stock(base, child)

    with PROCESS_STATE:
        stock = Config._get_cfg_path
        with swapped(Config, "_get_cfg_path", staticmethod(base_path)):
            yield


def model_being_inferred() -> Any:
    """Return the model of the `mmseg.apis.inference_model` call that is under way, or None.

    That function builds `cfg.test_pipeline` without a data set, and hands it only the image.
    """
    return _locals_of("_preprare_data").get("model")  # The spelling is mmseg's.


def is_inside_stock_inferencer() -> bool:
    """Return True while MMSegInferencer is building its model."""
    return type(_locals_of("_init_model").get("self")).__name__ == "MMSegInferencer"


def _locals_of(function: str) -> dict[str, Any]:
    calls = (frame for frame, _ in walk_stack(None) if frame.f_code.co_name == function)
    return next((frame.f_locals for frame in calls), {})


def is_training(runner: Runner) -> bool:
    """Return True once a runner has built its training loop, which testing never does.

    Args:
        runner: Any MMEngine runner.
    """
    return not isinstance(runner._train_loop, dict | None)


def make_current(runner: Runner) -> None:
    """Make a runner's log, message hub and visualiser the ones that MMEngine looks up.

    Otherwise those of the runner that was built last would receive its results.

    Args:
        runner: Any MMEngine runner.
    """
    for part in runner.logger, runner.message_hub, runner.visualizer:
        type(part)._instance_dict.move_to_end(part.instance_name)


class AdaptableRunner(Runner):
    """MMEngine's runner, with public names for the private state and steps that we adapt."""

    _train_dataloader: Any
    _load_from: str | None
    _resume: bool
    _randomness_cfg: dict[str, Any]
    loads_every_weight = False
    """If True, the model's own initialisation is skipped, and so is its pretrained download."""

    def start_from(self, source: str | None, *, resume: bool) -> None:
        """Choose the weights that the next `train`, `val` or `test` loads.

        Args:
            source: What `load_checkpoint` is given, or None to load nothing.
            resume: Whether to go on with that checkpoint's run.
        """
        self._load_from, self._resume = source, resume

    def set_seed(self, seed: int) -> None:
        """Replace the config's seed.

        Args:
            seed: The new seed.
        """
        self._randomness_cfg = {**self._randomness_cfg, "seed": seed}
        self.set_randomness(**self._randomness_cfg)

    def edit_train_dataloader(self, edit: Callable[[Any], Any]) -> None:
        """Rewrite the training loader's config, unless the loader is built already.

        Args:
            edit: Takes that config and returns the new one.
        """
        if isinstance(self._train_dataloader, dict):
            self._train_dataloader = edit(self._train_dataloader)

    def _init_model_weights(self) -> None:
        if not self.loads_every_weight:
            super()._init_model_weights()

    def _maybe_compile(self, target: str) -> None:
        # For `compile=True`, MMEngine would compile the whole step, whose samples and log break
        # it into pieces. RGBDRunner compiles the backbone and the neck instead.
        if self.cfg.get("compile") is not True:
            super()._maybe_compile(target)


class _LateRemoval(LocalBackend):
    def __init__(self) -> None:
        self.pending: list[Path] = []

    def remove(self, filepath: str | Path) -> None:
        self.pending.append(Path(filepath))


class LateRemovalCheckpointHook(CheckpointHook):
    """MMEngine's hook, but an old checkpoint is removed only once its successor is saved."""

    _default_greater_keys = (*CheckpointHook._default_greater_keys, "mF1", "mRecall", "OA", "Kappa")

    def before_train(self, runner: Runner) -> None:
        super().before_train(runner)
        self.file_backend = _LateRemoval()

    def _save_checkpoint_with_step(self, *args: Any, **options: Any) -> None:
        # A new best checkpoint is followed by this step too.
        super()._save_checkpoint_with_step(*args, **options)
        while self.file_backend.pending:
            path = self.file_backend.pending.pop()
            # A copied run remembers its best checkpoint in the folder that it came from.
            if path.parent == Path(self.out_dir):
                path.unlink(missing_ok=True)


def is_resuming(runner: Runner) -> bool:
    """Return True if the checkpoint that a runner loads also restores its optimiser and its step.

    Args:
        runner: Any MMEngine runner.
    """
    return is_training(runner) and runner._resume
