"""Several processes, on GPUs or on CPUs, for which MMEngine's own set-up does not allow."""

import os

import torch
from mmengine.device import get_device
from mmengine.dist import broadcast, is_distributed
from mmengine.hooks import Hook
from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm
from mmengine.runner import Runner
from timm.layers import convert_sync_batchnorm
from torch import nn

from ..errors import UserError


def join_cpu_group(launcher: str) -> None:
    """Start the process group if there is no accelerator, before MMEngine asks for one."""
    if launcher == "none" or is_distributed():
        return
    if launcher == "pytorch" and "RANK" not in os.environ:
        raise UserError("--launcher pytorch needs torchrun, or mim's --gpus N, to start it.")
    if get_device() == "cpu":
        if launcher != "pytorch":
            raise UserError(f"--launcher {launcher} needs GPUs. On CPUs, use --launcher pytorch.")
        torch.distributed.init_process_group("gloo")


def distribute(model: nn.Module, *, sync_bn: bool, find_unused_parameters: bool) -> nn.Module:
    if get_device() == "cpu":
        model, device_ids = revert_sync_batchnorm(model), None
    else:
        # timm's converter, as MMEngine's drops the activation inside timm's fused norm layers.
        model = convert_sync_batchnorm(model) if sync_bn else model
        device_ids = [int(os.environ["LOCAL_RANK"])]
    return MMDistributedDataParallel(
        module=model.to(get_device()),
        device_ids=device_ids,
        broadcast_buffers=False,
        find_unused_parameters=find_unused_parameters,
    )


class ShareBuffersHook(Hook):
    """Validates with the first process's batch-norm statistics, which the checkpoint holds."""

    def before_val(self, runner: Runner) -> None:
        for buffer in runner.model.buffers():
            broadcast(buffer)
