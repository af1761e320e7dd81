"""Training."""

from pathlib import Path

from mmengine.config import Config
from mmengine.device import get_device

from ..engine.compatibility import nested_dicts
from ..engine.precision import cpu_has_bfloat16
from ..engine.runner import RGBDRunner
from ..engine.work_dir import latest_checkpoint
from ..errors import UserError
from .config import load_config, prepare_run


def train(
    config: str | Path | Config,
    *,
    work_dir: str | Path | None = None,
    data_root: str | Path | None = None,
    seed: int | None = None,
    epochs: int | None = None,
    pretrained: bool = True,
    resume: bool = False,
    amp: bool = False,
    compile: bool = False,
    launcher: str = "none",
) -> Path | None:
    """Train a config, and return its last checkpoint."""
    cfg = load_config(config)
    prepare_run(cfg, work_dir=work_dir, data_root=data_root, seed=seed, launcher=launcher)
    cfg.resume = resume or cfg.get("resume", False)
    if compile:
        cfg.compile = True
    adjust_training(cfg, epochs=epochs, pretrained=pretrained, amp=amp)
    RGBDRunner.from_cfg(cfg).train()
    return latest_checkpoint(cfg.work_dir)


def adjust_training(cfg: Config, *, epochs: int | None, pretrained: bool, amp: bool) -> None:
    if epochs is not None:
        set_epochs(cfg, epochs)
    if not pretrained:
        drop_pretrained(cfg)
    if amp and get_device() != "cpu":
        cfg.optim_wrapper.update(type="AmpOptimWrapper", loss_scale="dynamic")
    elif amp:
        if not cpu_has_bfloat16():
            raise UserError("--amp needs a GPU, or a CPU with AVX-512 BF16. Train without it.")
        cfg.optim_wrapper.update(type="CPUAmpOptimWrapper")


def set_epochs(cfg: Config, epochs: int) -> None:
    """Change the run's length, and stretch or shrink every epoch that the schedule names."""
    loop = cfg.train_cfg
    if "max_epochs" not in loop:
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
            scheduler["milestones"] = [
                round(epoch * epochs / before, digits) for epoch in scheduler["milestones"]
            ]
        span = scheduler.get("end", epochs) - scheduler.get("begin", 0)
        if digits is None and (span < 2 or scheduler.get("step_size") == 0):
            raise UserError(
                f"{epochs} epochs leave {scheduler['type']} no room to change the rate. Train for "
                "longer, or give it convert_to_iter_based=True."
            )


def drop_pretrained(cfg: Config) -> None:
    for block in nested_dicts(cfg.model):
        if "pretrained" in block:
            block["pretrained"] = None
        steps = list(nested_dicts(block.get("init_cfg")))
        if any(step.get("type") == "Pretrained" for step in steps):
            block["init_cfg"] = None
