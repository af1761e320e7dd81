"""What the options of `train`, `test` and `sweep` change in a config."""

from copy import deepcopy
from pathlib import Path

from mmengine.config import Config

from ..config import config_name
from ..errors import UserError
from ..files.settings import class_name, nested_dicts
from ..inference.devices import device_name
from ..internals.torch_parts import cpu_has_bfloat16

_TTA_SCALES = (0.5, 0.75, 1.0, 1.25, 1.5)
_LABEL_LOADERS = "LoadLabel", "LoadAnnotations"


def prepare_run(
    cfg: Config,
    work_dir: str | Path | None,
    *,
    seed: int | None = None,
    device: str | None = None,
    launcher: str = "none",
) -> None:
    """Apply, in place, the options that training and testing share.

    Args:
        cfg: The config.
        work_dir: The work folder. The default is the config's, or else `work_dirs/CONFIG_NAME`.
        seed: A seed in place of the config's.
        device: A device in place of the config's, or of a GPU if there is one.
        launcher: How the processes were started.
    """
    cfg.launcher, cfg.device = launcher, device or cfg.get("device")
    cfg.work_dir = str(work_dir or cfg.get("work_dir") or Path("work_dirs", config_name(cfg)))
    if seed is not None:
        cfg.randomness = {**cfg.get("randomness", {}), "seed": seed}


def adjust_training(cfg: Config, *, epochs: int | None, pretrained: bool, amp: bool) -> None:
    """Apply, in place, the options that `train` and `sweep` share.

    Args:
        cfg: The config.
        epochs: A new length for the run, or None.
        pretrained: If False, the backbones start from random weights.
        amp: Whether to train in mixed precision.
    """
    if epochs is not None:
        set_epochs(cfg, epochs)
    if not pretrained:
        drop_pretrained(cfg)
    device = device_name(cfg.get("device"))
    if amp and (device == "mps" or (device == "cpu" and not cpu_has_bfloat16())):
        raise UserError("--amp needs a GPU with CUDA, or a CPU with AVX-512 BF16. Leave it out.")
    if amp and device == "cpu":
        cfg.optim_wrapper.update(type="CPUAmpOptimWrapper")
    elif amp:
        cfg.optim_wrapper.update(type="AmpOptimWrapper", loss_scale="dynamic")


def set_epochs(cfg: Config, epochs: int) -> None:
    """Change the run's length, and stretch or shrink every epoch that the schedule names.

    Args:
        cfg: The config, which is changed in place.
        epochs: The new length.
    """
    loop = cfg.train_cfg
    if "max_epochs" not in loop or "max_iters" in loop:
        raise UserError("This config counts iterations, not epochs. Set train_cfg.max_iters.")
    before, loop["max_epochs"] = loop["max_epochs"], epochs
    if loop.get("val_interval", 1) >= before:  # Scored at the end alone.
        loop["val_interval"] = epochs

    for scheduler in nested_dicts(cfg.get("param_scheduler")):
        if not scheduler.get("by_epoch", True):
            continue
        # A scheduler that steps by iteration can begin and end within an epoch.
        digits = 9 if scheduler.get("convert_to_iter_based") else None
        for key in {"begin", "end", "T_max", "step_size"} & scheduler.keys():
            scheduler[key] = round(scheduler[key] * epochs / before, digits)
        if "milestones" in scheduler:
            milestones = scheduler["milestones"]
            scheduler["milestones"] = [round(at * epochs / before, digits) for at in milestones]
        span = scheduler.get("end", epochs) - scheduler.get("begin", 0)
        if digits is None and (span < 2 or scheduler.get("step_size") == 0):
            raise UserError(
                f"{epochs} epochs leave {scheduler['type']} no room to change the rate. Train for "
                "longer, or give it convert_to_iter_based=True."
            )


def drop_pretrained(cfg: Config) -> None:
    """Have every backbone start from random weights.

    Args:
        cfg: The config, which is changed in place.
    """
    for block in nested_dicts(cfg.model):
        if "pretrained" in block:
            block["pretrained"] = None
        if any(step.get("type") == "Pretrained" for step in nested_dicts(block.get("init_cfg"))):
            block["init_cfg"] = None


def use_tta(cfg: Config) -> None:
    """Switch a config's test to test-time augmentation, with labels of the same size as without.

    A config without a `tta_pipeline`, such as a model file's, gets five scales and their flips.

    Args:
        cfg: The config, which is changed in place.
    """
    if any(head.get("out_channels") == 1 for head in nested_dicts(cfg.model.get("decode_head"))):
        raise UserError("mmseg's TTA takes a single logit's sigmoid twice. Test without --tta.")
    for dataset in [d for d in nested_dicts(cfg.test_dataloader) if "pipeline" in d]:
        *steps, pack = dataset["pipeline"]
        kinds = [class_name(step) for step in steps]
        label_at = next((kinds.index(kind) for kind in _LABEL_LOADERS if kind in kinds), -1)
        label = steps.pop(label_at)
        scales = [{"type": "Resize", "scale_factor": factor} for factor in _TTA_SCALES]
        flips = [{"type": "RandomFlip", "prob": prob} for prob in (0.0, 1.0)]
        views = {"type": "TestTimeAug", "transforms": [scales, flips, [dict(label)], [pack]]}
        pipeline = deepcopy(cfg.get("tta_pipeline") or [*steps, views])
        if "EncodeDepth" in kinds and "EncodeDepth" not in map(class_name, nested_dicts(pipeline)):
            raise UserError("tta_pipeline is for colour alone. Set it to None, or add depth to it.")
        resizes = [step for step in steps[label_at:] if "Resize" in class_name(step)]
        for step in [step for step in nested_dicts(pipeline) if class_name(step) == "LoadLabel"]:
            step.pop("resizes", None)
            step.update({"resizes": resizes} if resizes else {})
        dataset["pipeline"] = pipeline
    cfg.model = {**(cfg.get("tta_model") or {"type": "SegTTAModel"}), "module": cfg.model}
