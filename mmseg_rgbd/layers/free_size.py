"""Marks a size that an export should treat as a new unknown."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar

SIZE_WATCHER: ContextVar[Callable[[Sequence[int]], Sequence[int]]] = ContextVar(
    "size", default=list
)
"""The function that `free_size` applies. The ONNX exporter sets it while it traces a model."""


def free_size(size: Sequence[int]) -> Sequence[int]:
    """Return the size unchanged, but let an export treat its values as new dynamic dimensions.

    Otherwise torch.export would carry the size's formula into every later shape, and spend minutes
    simplifying them.

    Args:
        size: A size that was computed from the input's, such as a count of patches.
    """
    return SIZE_WATCHER.get()(size)
