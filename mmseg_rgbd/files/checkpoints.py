"""Reading a checkpoint without running any code from it."""

from collections.abc import Mapping
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from mmengine.runner import CheckpointLoader

from ..errors import UserError, first_line
from ..internals.torch_parts import loading_data_only


def read_checkpoint(source: str | Path) -> dict[str, Any]:
    """Read a checkpoint to the CPU. The result always has `state_dict` and `meta`.

    Args:
        source: Its path or address.
    """
    is_remote = "://" in str(source)
    if not is_remote and not Path(source).expanduser().is_file():
        raise UserError(f"{source}: no such checkpoint. Give the path of a .pth file.")
    try:
        with loading_data_only():
            if is_remote:
                content = CheckpointLoader.load_checkpoint(source, map_location="cpu")
            else:
                content = torch.load(Path(source).expanduser(), "cpu", weights_only=True)
    except UnpicklingError as error:
        raise UserError(
            f"{source} is not a checkpoint of tensors and plain data, and loading anything else "
            "could run code. If you trust it, save its state_dict to a new file and use that."
        ) from error
    except Exception as error:  # A damaged archive or a failed download can raise almost anything.
        fix = "Download it and give the file." if is_remote else "Copy it again: it may be cut off."
        raise UserError(f"Cannot read {source} ({first_line(error)}). {fix}") from error

    if isinstance(content, Mapping) and "state_dict" not in content:
        content = {"state_dict": content.get("model", content)}
    weights = content["state_dict"] if isinstance(content, Mapping) else None
    if not isinstance(weights, Mapping) or not any(map(torch.is_tensor, weights.values())):
        raise UserError(f"{source} holds no weights. Give a .pth file written by training.")
    return {"meta": {}, **content}
