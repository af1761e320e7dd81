"""Strict, safe loading of the pretrained weights that an mmseg or MMPretrain backbone names."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from mmengine.logging import print_log
from torch import Tensor, nn

from ...errors import UserError, first_few
from ...files.checkpoints import read_checkpoint

_FIX = (
    "Set the backbone's init_cfg.checkpoint (and prefix) to a local copy of its weights, or train "
    "with --no-pretrained."
)


def init_backbone(backbone: Any) -> None:
    """Run the backbone's `init_weights()`, and prove that a `Pretrained` init_cfg took effect."""
    init_cfg = getattr(backbone, "init_cfg", None)
    steps = init_cfg if isinstance(init_cfg, list) else [init_cfg]
    step = next((step for step in steps if step and step.get("type") == "Pretrained"), None)
    if step is None:
        if hasattr(backbone, "init_weights"):
            backbone.init_weights()
        return

    origin = step["checkpoint"]
    try:
        source = read_checkpoint(origin)["state_dict"]
    except UserError as error:
        raise UserError(f"{error}\n{_FIX}") from error
    # The backbone does the loading, since some resize their position tables. It reads a copy that
    # holds tensors alone, because MMEngine's loader may unpickle anything.
    with TemporaryDirectory() as folder:
        step["checkpoint"] = str(Path(folder, "weights.pth"))
        torch.save({"state_dict": source}, step["checkpoint"])
        try:
            backbone.init_weights()
        except AssertionError as error:  # How MMEngine reports a prefix that matches nothing.
            raise UserError(f"{origin}: {error}.\n{_FIX}") from error
        finally:
            step["checkpoint"] = origin
    if wrong := _not_from(source, backbone):
        name = type(backbone).__name__
        raise UserError(f"{origin} did not supply {name}'s {first_few(wrong)}.\n{_FIX}")
    print_log(f"{type(backbone).__name__}: weights equal those of {origin}", logger="current")


def _not_from(source: dict[str, Tensor], backbone: nn.Module) -> list[str]:
    """Name the weight matrices that equal no tensor of their name, under any prefix.

    Vectors are left out, because dense backbones add output norms that a classifier lacks.
    """
    return [
        name
        for name, weight in backbone.named_parameters()
        if weight.ndim > 1
        and name.endswith("weight")
        and not any(
            torch.equal(tensor.to(weight), weight)
            for key, tensor in source.items()
            if f".{key}".endswith(f".{name}")
        )
    ]
