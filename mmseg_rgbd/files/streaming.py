"""Prefetching in background threads, with bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def ahead(
    work: Callable[[Item], Result], items: Iterable[Item], *, threads: int = 1
) -> Iterator[Result]:
    """Yield `work(item)` for each item in order, computing the next results in background threads.

    Unlike `Executor.map`, it submits only a few items ahead of the caller, so memory stays bounded.

    Args:
        work: The function to apply.
        items: Its inputs.
        threads: The number of worker threads, which is also the number of results computed ahead.
    """
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
