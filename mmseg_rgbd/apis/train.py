"""The `train` command."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config

from ..checkpoints.resolver import latest_checkpoint
from ..config import load_config, set_data_root
from ..engine.edits import adjust_training, prepare_run
from ..engine.runner import RGBDRunner


def train(
    config: str | Path | Config,
    *,
    options: Mapping[str, Any] | None = None,
    work_dir: str | Path | None = None,
    data_root: str | Path | None = None,
    seed: int | None = None,
    epochs: int | None = None,
    pretrained: bool = True,
    resume: bool = False,
    partial_load: bool = False,
    amp: bool = False,
    compile: bool = False,
    device: str | None = None,
    launcher: str = "none",
) -> Path | None:
    """Train a config, and return its last checkpoint.

    Args:
        config: A config file, the name of one of ours, or a loaded config.
        options: Settings to change in the config, by dotted key.
        work_dir: The run's folder. The default is `work_dirs/CONFIG_NAME`.
        data_root: The data set's folder, in place of the config's.
        seed: A seed in place of the config's.
        epochs: A new length for the run. The schedule is rescaled to it.
        pretrained: If False, the backbones start from random weights.
        resume: Whether to go on from the work folder's last checkpoint, if it has one.
        partial_load: Whether to take from `load_from` only the weights that fit the model.
        amp: Whether to train in mixed precision.
        compile: Whether to use torch.compile for the backbone and the neck.
        device: Where to train. The default is a GPU if there is one.
        launcher: How the processes were started: "none", "pytorch", "slurm" or "mpi".
    """
    cfg = load_config(config, options)
    prepare_run(cfg, work_dir, seed=seed, device=device, launcher=launcher)
    set_data_root(cfg, data_root, ["train", "val"])
    flags = {"resume": resume, "partial_load": partial_load, "compile": compile}
    cfg.merge_from_dict({name: value for name, value in flags.items() if value})
    adjust_training(cfg, epochs=epochs, pretrained=pretrained, amp=amp)
    runner = RGBDRunner.from_cfg(cfg)
    runner.adopts_seed = seed is None
    runner.train()
    return latest_checkpoint(cfg.work_dir)
