"""Reading a checkpoint without running any code from it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from mmengine.runner import CheckpointLoader

from ..errors import UserError, first_line


class _Discarded:
    """Stands in for MMEngine's log history, whose pickle fetches functions through getattr."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


@contextmanager
def _data_only() -> Iterator[None]:
    """Let torch.load build tensors, containers and numeric arrays, whatever its caller asks."""
    array, scalar = np.zeros(0).__reduce__()[0], np.float64(0).__reduce__()[0]
    allowed: list[Any] = [
        (_Discarded, "mmengine.logging.history_buffer.HistoryBuffer"),
        (_Discarded, "builtins.getattr"),
        # NumPy 1 and 2 pickle these under different names.
        *((array, f"numpy.{core}.multiarray._reconstruct") for core in ("core", "_core")),
        *((scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")),
        np.ndarray,
        np.dtype,
        *{type(np.dtype(code)) for code in "?bhilqBHILQefd"},
    ]
    forced = {"TORCH_FORCE_WEIGHTS_ONLY_LOAD": "1", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "0"}
    with patch.dict(os.environ, forced), torch.serialization.safe_globals(allowed):
        yield


def read_checkpoint(source: str | Path) -> dict[str, Any]:
    """Read a file or URL to the CPU. The result always has `state_dict` and `meta`."""
    is_remote = "://" in str(source)
    if not is_remote and not Path(source).expanduser().is_file():
        raise UserError(f"{source}: no such checkpoint. Give the path of a .pth file.")
    try:
        with _data_only():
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


def plain_data(value: Any) -> Any:
    """Replace config dictionaries and NumPy values with types that torch.load reads safely."""
    if isinstance(value, Mapping):
        return {key: plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_data(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
