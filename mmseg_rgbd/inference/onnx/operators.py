"""Equivalents of the torch functions that ONNX lacks, or supports only at fixed sizes."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode


class ExportableOperators(TorchFunctionMode):
    """A context that replaces those torch functions with their equivalents, in any module."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return _EQUIVALENTS.get(func, func)(*args, **(kwargs or {}))


def _adaptive_average(maps: Tensor, output_size: Any) -> Tensor:
    """Compute `F.adaptive_avg_pool2d` as two matrix products."""
    rows, columns = output_size if isinstance(output_size, Sequence) else [output_size] * 2
    return _windows(rows, maps.shape[2]) @ (maps @ _windows(columns, maps.shape[3]).T)


def _windows(count: int, length: int) -> Tensor:
    """Return the (count, length) matrix that average-pools one axis adaptively.

    Row i averages from floor(i * length / count) up to ceil((i + 1) * length / count).
    """
    starts, places = torch.arange(count)[:, None] * length, torch.arange(length) * count
    inside = ((places + count > starts) & (places < starts + length)).float()
    return inside / inside.sum(1, keepdim=True)


def _unpool(
    maps: Tensor, indices: Tensor, *_: Any, output_size: Sequence[int], **__: Any
) -> Tensor:
    """Compute `F.max_unpool2d` as a scatter."""
    rows, columns = output_size[-2:]
    blank = maps.new_zeros(*maps.shape[:2], rows * columns)
    return blank.scatter(2, indices.flatten(2), maps.flatten(2)).unflatten(2, (rows, columns))


def _matrix_power(matrices: Tensor, n: int) -> Tensor:
    """Compute `torch.linalg.matrix_power` for n >= 1, by repeated squaring."""
    if n == 1:
        return matrices
    half = _matrix_power(matrices, n // 2)
    return half @ half @ matrices if n % 2 else half @ half


_EQUIVALENTS: dict[Callable[..., Any], Callable[..., Tensor]] = {
    F.adaptive_avg_pool2d: _adaptive_average,
    F.max_unpool2d: _unpool,
    torch.linalg.matrix_power: _matrix_power,
}
