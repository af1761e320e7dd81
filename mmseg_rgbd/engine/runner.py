"""MMEngine's Runner, made safe to kill, resume and point at a stranger's checkpoint."""

from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.dist import is_main_process, master_only
from mmengine.model import BaseTTAModel, is_model_wrapper
from mmengine.runner import Runner
from mmseg.registry import RUNNERS
from torch import nn

from ..datasets.frame_cache import cached_frames
from ..deploy.encoders import encoder_weights
from ..deploy.fast import accelerate
from ..deploy.model_file import is_model_file, read_model_file
from ..errors import UserError
from ..files.atomic import replacing, sole_writer_in
from ..files.checkpoints import plain_data, read_checkpoint
from ..files.config_text import write_config_text
from . import compatibility
from .checkpoint_hook import SafeCheckpointHook
from .conditions import unwrapped
from .guard_hook import FiniteGuardHook
from .optimizers import with_fused_step
from .processes import ShareBuffersHook, distribute, join_cpu_group
from .record_hook import RunRecordHook
from .seeding import StepSeedHook, seeded_dataloader
from .work_dir import latest_checkpoint, require_unused

_RUNS = count(1)
_FRAME_CACHE = "frame_cache_gb", 10


@RUNNERS.register_module()
class RGBDRunner(Runner):
    """Our commands always use it; under mmseg's `train.py`, set `runner_type="RGBDRunner"`."""

    _load_from: str | None
    _resume: bool
    _train_dataloader: Any

    def __init__(self, *args: Any, **options: Any) -> None:
        # MMEngine finds a log, message hub or visualiser by name, so with a name used before in
        # this process, a run would write into the other's folder.
        options["experiment_name"] = f"{options.get('experiment_name') or 'run'}_{next(_RUNS)}"
        if isinstance(visualizer := options.get("visualizer"), dict):
            options["visualizer"] = {**visualizer, "name": options["experiment_name"]}
        cfg = options.get("cfg") or {}
        record = RunRecordHook(cfg if isinstance(cfg, Config) else Config(cfg))
        super().__init__(*args, **options)
        self.register_hook(record)

    @property
    def segmentor(self) -> Any:
        model = self.model.module if is_model_wrapper(self.model) else self.model
        return model.module if isinstance(model, BaseTTAModel) else model

    def train(self) -> nn.Module:
        with sole_writer_in(self.work_dir) if is_main_process() else nullcontext():
            self._refuse_choosing_on_test()
            compatibility.input_settings(self.cfg)
            self._choose_start()
            if isinstance(self._train_dataloader, dict):
                self._train_dataloader = seeded_dataloader(self._train_dataloader)
            self._check_classes(self.train_dataloader.dataset)
            if not len(self.train_dataloader):
                raise UserError("The training split is smaller than one batch. Lower batch_size.")
            frames, max_gb = unwrapped(self.train_dataloader.dataset), self.cfg.get(*_FRAME_CACHE)
            with cached_frames(frames, self.work_dir, max_gb):
                return super().train()

    def test(self) -> dict[str, float]:
        self._resume = False
        self._check_classes(self.test_dataloader.dataset)
        return super().test()

    def build_model(self, model: Any) -> nn.Module:
        model = super().build_model(model)
        accelerate(model.module if isinstance(model, BaseTTAModel) else model)
        return model

    def build_optim_wrapper(self, optim_wrapper: Any) -> Any:
        return super().build_optim_wrapper(with_fused_step(optim_wrapper))

    def setup_env(self, env_cfg: dict[str, Any]) -> None:
        join_cpu_group(self.launcher)
        super().setup_env(env_cfg)

    def wrap_model(self, model_wrapper_cfg: dict[str, Any] | None, model: nn.Module) -> nn.Module:
        if not self.distributed or model_wrapper_cfg is not None:
            return super().wrap_model(model_wrapper_cfg, model)
        return distribute(
            model,
            sync_bn=bool(self.cfg.get("sync_bn")),
            find_unused_parameters=self.cfg.get("find_unused_parameters", False),
        )

    def register_default_hooks(self, hooks: dict[str, Any] | None = None) -> None:
        hooks = dict(hooks or {})
        saving = hooks.get("checkpoint", {"type": "CheckpointHook", "interval": 1})
        if isinstance(saving, dict) and saving["type"] == "CheckpointHook":
            hooks["checkpoint"] = {**saving, "type": SafeCheckpointHook}
        super().register_default_hooks(hooks)
        for hook in StepSeedHook(), FiniteGuardHook(), ShareBuffersHook():
            self.register_hook(hook)

    def dump_config(self) -> None:
        """Wait for `load_or_resume`: until then, the work folder may be another run's."""

    def load_or_resume(self) -> None:
        super().load_or_resume()
        if self._is_training and is_main_process():
            # Not under the config's own name, which would make mim's search for it ambiguous.
            write_config_text(Path(self.work_dir, "config.py"), self.cfg.pretty_text)

    def load_checkpoint(self, filename: str, *_: Any, **__: Any) -> dict[str, Any]:
        checkpoint = self._read(filename)
        loader = self.train_dataloader if self._is_training else self.test_dataloader
        classes = list(loader.dataset.metainfo["classes"])
        if self._resume:
            self._check_resumable(checkpoint, filename)
        elif self._is_training and compatibility.needs_new_classifier(
            checkpoint, self.segmentor, classes
        ):
            self.logger.info(f"Fine-tuning {filename} with a new classifier.")
            checkpoint = compatibility.with_new_classifier(checkpoint, self.segmentor)
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        compatibility.load_weights(self.segmentor, checkpoint, filename, self.cfg, classes)
        self._has_loaded = True
        self.logger.info(f"Loaded {filename}")
        # MMEngine's resume() would execute this entry, which only MMEngine's forerunner wrote.
        checkpoint["meta"].pop("config", None)
        return checkpoint

    @master_only
    def save_checkpoint(self, out_dir: str, filename: str, *args: Any, **options: Any) -> None:
        record = {
            **compatibility.model_record(self.cfg, self.segmentor),
            "schedule": compatibility.schedule_settings(self.cfg, self.max_iters),
        }
        options["meta"] = {**(options.get("meta") or {}), compatibility.RECORD_KEY: record}
        with replacing(Path(out_dir, filename)) as partial:
            super().save_checkpoint(str(partial.parent), partial.name, *args, **options)

    def call_hook(self, fn_name: str, **arguments: Any) -> None:
        super().call_hook(fn_name, **arguments)
        if fn_name == "before_save_checkpoint":
            # Plain data alone, so that torch.load(weights_only=True) opens the file anywhere.
            checkpoint = arguments["checkpoint"]
            for state in compatibility.nested_dicts(checkpoint.get("param_schedulers")):
                # Such as OneCycleLR's method, which a resumed scheduler has anyway.
                for key in [key for key, value in state.items() if callable(value)]:
                    del state[key]
            hub = checkpoint["message_hub"]
            hub.update(log_scalars={}, resumed_keys=dict.fromkeys(hub["runtime_info"], True))
            checkpoint.update(meta=plain_data(checkpoint["meta"]), message_hub=plain_data(hub))

    @property
    def _is_training(self) -> bool:
        return not isinstance(self._train_loop, dict | None)

    def _choose_start(self) -> None:
        """Settle which checkpoint the run starts from, and take its seed before data is drawn."""
        if not self._resume:
            require_unused(self.work_dir)
            return
        latest = latest_checkpoint(self.work_dir)
        source = str(latest) if latest else self._load_from
        meta = read_checkpoint(source)["meta"] if source and not is_model_file(source) else {}
        # A finished run in load_from is what a fine-tuning config starts from, not a run to resume.
        length = meta.get(compatibility.RECORD_KEY, {}).get("schedule", {}).get("iterations", 0)
        if latest or meta.get("iter", 0) < length:
            self._load_from = source
            self._randomness_cfg.update(seed=meta.get("seed", self.seed))
            self.set_randomness(**self._randomness_cfg)
        else:
            require_unused(self.work_dir)
            self.logger.info(f"{self.work_dir} holds no checkpoint yet: starting at the beginning.")
            self._resume = False

    def _maybe_compile(self, target: str) -> None:
        if self.cfg.get("compile") is not True:
            super()._maybe_compile(target)
        elif target == "train_step":
            # MMEngine would compile the whole step, whose samples and log break it into pieces.
            for name, part in self.segmentor.named_children():
                if name in ("backbone", "neck"):
                    part.compile()

    def _init_model_weights(self) -> None:
        # A checkpoint replaces every weight, so pretrained ones need not be fetched.
        if self._load_from is None or is_model_file(self._load_from):
            super()._init_model_weights()

    def _read(self, filename: str) -> dict[str, Any]:
        """A checkpoint, or a model file as one."""
        if not is_model_file(filename):
            return read_checkpoint(filename)
        if not self._is_training:
            raise UserError(f"{filename} is a model file. Score it with `predict` and `score`.")
        about, weights = read_model_file(filename)
        fix = "Leave the encoder's name and pretrained weights as they were, or drop load_from."
        weights |= encoder_weights(self.segmentor, about, filename, fix)
        # Fine-tuning may change how the input is encoded, so there is nothing to hold it to.
        meta = {
            "dataset_meta": {"classes": about.classes},
            compatibility.RECORD_KEY: {"inputs": {}},
        }
        return {"state_dict": weights, "meta": meta}

    def _check_resumable(self, checkpoint: dict[str, Any], filename: str) -> None:
        fix = "Resume with the options that the run began with, or fine-tune it through load_from."
        if "optimizer" not in checkpoint or "message_hub" not in checkpoint:
            raise UserError(f"{filename} holds no optimiser state. Fine-tune it through load_from.")
        saved = compatibility.record_of(checkpoint, filename).get("schedule", {})
        now = compatibility.schedule_settings(self.cfg, self.max_iters)
        compatibility.require_same(saved, now, filename, fix)

    def _check_classes(self, dataset: Any) -> None:
        wanted = len(dataset.metainfo["classes"])
        for name, head in self.segmentor.named_modules():
            if hasattr(head, "conv_seg") and head.num_classes != wanted:
                raise UserError(
                    f"model.{name} has {head.num_classes} classes, but the data set has {wanted}. "
                    f"Set model.{name}.num_classes={wanted}."
                )

    def _refuse_choosing_on_test(self) -> None:
        datasets = compatibility.nested_dicts(self.cfg.get("val_dataloader"))
        if any(dataset.get("split") == "test" for dataset in datasets) and any(
            getattr(hook, "save_best", None) or hasattr(hook, "monitor") for hook in self.hooks
        ):
            raise UserError(
                "save_best or early stopping would choose a checkpoint on the test split. Validate "
                "on another: for NYUv2, train on split='fit' and validate on split='val'."
            )
