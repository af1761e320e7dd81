"""MMEngine's Runner, with our loader for weights and one writer for its work folder."""

from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Any

from mmengine.dist import is_main_process, master_only
from mmengine.model import BaseTTAModel
from mmseg.registry import RUNNERS
from torch import nn

from ..checkpoints.loader import load_starting_weights, load_weights, read_weights
from ..checkpoints.resolver import latest_checkpoint, resolve_weights
from ..errors import UserError
from ..files.atomic import replacing, sole_writer_in
from ..files.checkpoints import read_checkpoint
from ..inference.devices import device_name
from ..inference.fast.segmentor import accelerate
from ..internals.mmengine_parts import AdaptableRunner, is_resuming, is_training
from .defaults import our_hooks, with_defaults
from .optimizers import with_fused_step
from .processes import join_cpu_group, placed
from .run_state import classes_of, require_unused, segmentor_of
from .seeding import seeded_dataloader

_RUNS = count(1)


@RUNNERS.register_module()
class RGBDRunner(AdaptableRunner):
    """Runs a config so that it is safe to kill, to resume, and to point at a stranger's checkpoint.

    Our commands always use it. Under mmseg's `train.py`, set `runner_type="RGBDRunner"`. Most of
    what it adds are hooks, which `from_cfg` lists in the config if they are not there.
    """

    encoder: str | Path | None = None
    """A local copy of the frozen weights that a model file in `load_from` leaves out."""
    adopts_seed = True
    """Whether a resumed run keeps its own seed while the config has the default one."""

    @classmethod
    def from_cfg(cls, cfg: Any) -> "RGBDRunner":
        """Build a runner.

        Args:
            cfg: The config, which is copied.
        """
        cfg = with_defaults(cfg)
        # MMEngine finds a log, message hub or visualiser by name, so with a name used before in
        # this process, a run would write into the other's folder.
        name = f"{cfg.get('experiment_name') or 'run'}_{next(_RUNS)}"
        if isinstance(cfg.get("visualizer"), dict):
            cfg.visualizer["name"] = name
        cfg.experiment_name = name
        return super().from_cfg(cfg)

    def train(self) -> nn.Module:
        """Train from the work folder's last checkpoint if `resume` is set, or else afresh."""
        with sole_writer_in(self.work_dir) if is_main_process() else nullcontext():
            self._choose_start()
            self.edit_train_dataloader(seeded_dataloader)
            if not len(self.train_dataloader):
                raise UserError("The training split is smaller than one batch. Lower batch_size.")
            for name, part in segmentor_of(self).named_children():
                if self.cfg.get("compile") is True and name in ("backbone", "neck"):
                    part.compile()
            return super().train()

    def test(self) -> dict[str, float]:
        """Score the weights in `load_from`, or those just trained, on the test split."""
        self.start_from(self.cfg.get("load_from"), resume=False)
        return super().test()

    def setup_env(self, env_cfg: dict[str, Any]) -> None:
        join_cpu_group(self.launcher, device_name(self.cfg.get("device")))
        super().setup_env(env_cfg)

    def wrap_model(self, model_wrapper_cfg: dict[str, Any] | None, model: nn.Module) -> nn.Module:
        segmentor = model.module if isinstance(model, BaseTTAModel) else model
        accelerate(segmentor, onednn=self.cfg.onednn)
        if model_wrapper_cfg is not None:
            return super().wrap_model(model_wrapper_cfg, model)
        return placed(model, self.cfg, distributed=self.distributed)

    def build_optim_wrapper(self, optim_wrapper: Any) -> Any:
        device = next(self.model.parameters()).device
        if self.cfg.fused_optimizer and device.type in ("cpu", "cuda"):
            optim_wrapper = with_fused_step(optim_wrapper)
        return super().build_optim_wrapper(optim_wrapper)

    def register_default_hooks(self, hooks: dict[str, Any] | None = None) -> None:
        # MMEngine lets None turn off only its own hooks.
        off = {name for name in our_hooks() if hooks and hooks[name] is None}
        super().register_default_hooks({k: v for k, v in (hooks or {}).items() if k not in off})

    def dump_config(self) -> None:
        """Write nothing yet, as the work folder may be another run's. RunRecordHook writes it."""

    def load_checkpoint(self, filename: str, *_: Any, **__: Any) -> dict[str, Any]:
        """Load weights, and return them as a checkpoint.

        Args:
            filename: A shipped model, a model file, a work folder or a checkpoint.
        """
        model, source = segmentor_of(self), resolve_weights(filename)
        checkpoint, classes = read_weights(source, model, self.encoder), classes_of(self)
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        if is_training(self) and not is_resuming(self):
            load_starting_weights(model, checkpoint, source, self.cfg, classes)
        else:
            load_weights(model, checkpoint, filename, self.cfg, classes)
        self.logger.info(f"Loaded {source.weights}")
        # MMEngine's resume() would execute this entry, which only MMEngine's forerunner wrote.
        checkpoint["meta"].pop("config", None)
        return checkpoint

    @master_only
    def save_checkpoint(self, out_dir: str, filename: str, *args: Any, **options: Any) -> None:
        with replacing(Path(out_dir, filename)) as partial:
            super().save_checkpoint(str(partial.parent), partial.name, *args, **options)

    def _choose_start(self) -> None:
        """Settle which weights the run starts from, and take its seed before any data is drawn."""
        if (resume := self.cfg.get("resume")) not in (True, False, None):
            raise UserError(
                f"resume is {resume!r}, but only a work folder resumes. Set resume=True with that "
                "folder as work_dir, or start a new run from a checkpoint with load_from."
            )
        if resume and (latest := latest_checkpoint(self.work_dir)):
            seed = read_checkpoint(latest)["meta"].get("seed", self.seed)
            is_default = self.adopts_seed and not self.cfg.get("randomness", {}).get("seed")
            if seed != self.seed and not is_default:
                raise UserError(
                    f"{latest} has the seed {seed}, not {self.seed}. Resume with --seed {seed}."
                )
            self.set_seed(seed)
            self.start_from(str(latest), resume=True)
            self.loads_every_weight = True
            return
        require_unused(self.work_dir)
        self.start_from(name := self.cfg.get("load_from") or None, resume=False)
        if name and not self.cfg.get("partial_load"):
            self.loads_every_weight = not resolve_weights(name).is_model_file
