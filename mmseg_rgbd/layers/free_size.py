"""Marks a size that an export should treat as a new unknown."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar

SIZE_WATCHER: ContextVar[Callable[[Sequence[int]], Sequence[int]]] = ContextVar(
    "size", default=list
)


def free_size(size: Sequence[int]) -> Sequence[int]:
    """Returns `size`. torch.export would carry its formula into every later shape, and spend
    minutes on their algebra.
    """
    return SIZE_WATCHER.get()(size)
