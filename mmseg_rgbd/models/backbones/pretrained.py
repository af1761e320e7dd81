"""Strict, safe loading of pretrained weights that are not timm's."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from mmengine.logging import print_log
from torch import Tensor, nn

from ...errors import UserError, first_few
from ...files.checkpoints import read_checkpoint
from ...files.key_tables import KeyTable, renamed

_FIX = (
    "Set the backbone's init_cfg.checkpoint (and prefix) to a local copy of its weights, or train "
    "with --no-pretrained."
)
_FIX_PUBLISHED = (
    "Download the backbone's ImageNet weights (docs/baselines.md has the links) and set its "
    "`pretrained` to the file, or train with --no-pretrained."
)


def load_published(
    model: nn.Module, source: bool | str | None, names: KeyTable, optional: str | None = None
) -> None:
    """Load the ImageNet weights that a method's authors published, and fail if any is missing.

    A kernel for three input channels is summed over them if the model's reads only one.

    Args:
        model: The module to load into.
        source: The file's path or URL. If it is None or False, nothing is loaded.
        names: The table that renames the file's keys to the model's.
        optional: The prefix of the model's keys that the file may lack.
    """
    if not source:
        return
    wanted = model.state_dict()
    try:
        weights = renamed(read_checkpoint(str(source))["state_dict"], names, wanted)
    except UserError as error:
        raise UserError(f"{error}\n{_FIX_PUBLISHED}") from error
    for key, value in wanted.items():
        if optional and key.startswith(optional):
            weights.setdefault(key, value)
        elif (
            key in weights and value.ndim == 4 and (value.shape[1], weights[key].shape[1]) == (1, 3)
        ):
            weights[key] = weights[key].sum(1, keepdim=True)  # Treat depth as a grey image.
    if wrong := [k for k, v in wanted.items() if k not in weights or weights[k].shape != v.shape]:
        raise UserError(f"{source} did not supply {first_few(wrong)}.\n{_FIX_PUBLISHED}")
    model.load_state_dict({key: weights[key] for key in wanted})
    print_log(f"{source}: loaded {len(wanted)} pretrained tensors", logger="current")


def init_backbone(backbone: Any) -> None:
    """Run a backbone's `init_weights()`, and verify that a `Pretrained` init_cfg took effect.

    Args:
        backbone: Any backbone, whether ours, mmseg's or a plain torch module.
    """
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
    if wrong := _weights_not_loaded(source, backbone):
        name = type(backbone).__name__
        raise UserError(f"{origin} did not supply {name}'s {first_few(wrong)}.\n{_FIX}")
    print_log(f"{type(backbone).__name__}: weights equal those of {origin}", logger="current")


def _weights_not_loaded(source: dict[str, Tensor], backbone: nn.Module) -> list[str]:
    """Return the names of the weight matrices that `source` does not hold, under any prefix.

    Vectors are left out, because dense backbones add output norms that a classifier lacks.
    """
    missing = []
    for name, weight in backbone.named_parameters():
        if weight.ndim > 1 and name.endswith("weight"):
            namesakes = (tensor for key, tensor in source.items() if f".{key}".endswith(f".{name}"))
            if not any(torch.equal(tensor.to(weight), weight) for tensor in namesakes):
                missing.append(name)
    return missing
