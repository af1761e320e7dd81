"""Several processes, on GPUs or on CPUs, for which MMEngine's own set-up does not allow."""

import atexit
import os
from typing import Any

import torch
from mmengine.dist import broadcast, is_distributed
from mmengine.hooks import Hook
from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from timm.layers import convert_sync_batchnorm
from torch import nn

from ..errors import UserError
from ..inference.devices import usable_device


def join_cpu_group(launcher: str, device: str) -> None:
    """Start the process group of a run on CPUs, before MMEngine asks for a GPU.

    Args:
        launcher: How the processes were started.
        device: The name of the device that they run on.
    """
    if launcher == "none" or is_distributed():
        return
    if launcher == "pytorch" and "RANK" not in os.environ:
        raise UserError("--launcher pytorch needs torchrun, or mim's --gpus N, to start it.")
    if device == "cpu":
        if launcher != "pytorch":
            raise UserError(f"--launcher {launcher} needs GPUs. On CPUs, use --launcher pytorch.")
        torch.distributed.init_process_group("gloo")
        atexit.register(_leave_group)


def _leave_group() -> None:
    if is_distributed():  # gloo's threads can abort a process that exits while they run.
        torch.distributed.destroy_process_group()


def placed(model: nn.Module, cfg: Any, *, distributed: bool) -> nn.Module:
    """Move a model to its device, and wrap it if several processes train it.

    Args:
        model: The segmentor.
        cfg: The config, for its `device`, `sync_bn` and `find_unused_parameters`.
        distributed: Whether there are several processes.
    """
    device = usable_device(cfg.get("device"))
    if device.type == "cpu" or not distributed:
        model = revert_sync_batchnorm(model)
    elif cfg.get("sync_bn"):
        # timm's converter, as MMEngine's drops the activation inside timm's fused norm layers.
        model = convert_sync_batchnorm(model)
    if not distributed:
        return model.to(device)
    return MMDistributedDataParallel(
        module=model.to(device),
        device_ids=None if device.type == "cpu" else [device.index],
        broadcast_buffers=False,
        find_unused_parameters=cfg.get("find_unused_parameters", False),
    )


@HOOKS.register_module()
class ShareBuffersHook(Hook):
    """Validates with the first process's batch-norm statistics, which the checkpoint holds."""

    def before_val(self, runner: Runner) -> None:
        for buffer in runner.model.buffers():
            broadcast(buffer)
