"""What hooks need to know of a runner, ours or MMEngine's."""

import re
from pathlib import Path
from typing import Any

from mmengine.model import BaseTTAModel, is_model_wrapper
from mmengine.runner import Runner

from ..checkpoints.resolver import RUN_CONFIG, latest_checkpoint
from ..errors import UserError
from ..internals.mmengine_parts import is_training


def segmentor_of(runner: Runner) -> Any:
    """Return a runner's segmentor, from inside its wrappers for several processes and for TTA.

    Args:
        runner: The runner.
    """
    model = runner.model.module if is_model_wrapper(runner.model) else runner.model
    return model.module if isinstance(model, BaseTTAModel) else model


def classes_of(runner: Runner) -> list[str]:
    """Return the class names of the data set that a runner is training or testing on.

    Args:
        runner: The runner.
    """
    loader = runner.train_dataloader if is_training(runner) else runner.test_dataloader
    return list(loader.dataset.metainfo["classes"])


def require_unused(work_dir: str | Path) -> None:
    """Refuse to start a run in a folder in which it would replace other work.

    Args:
        work_dir: The work folder.
    """
    if saved := latest_checkpoint(work_dir) or next(Path(work_dir).glob("best_*.pth"), None):
        raise UserError(
            f"{work_dir} holds an earlier run ({saved.name}). Add --resume to go on with it, or "
            "give another --work-dir."
        )
    config = Path(work_dir, RUN_CONFIG)
    # Every config that a run saves has this line, and hardly any that a person writes.
    if config.exists() and not re.search(rb"(?m)^launcher ?=", config.read_bytes()):
        raise UserError(f"The run would save its config over {config}. Give another --work-dir.")
