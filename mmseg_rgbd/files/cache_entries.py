"""Files that only save time: one that is lost or damaged is simply computed again."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from .atomic import write_bytes


def write_entry(path: Path, content: bytes) -> None:
    """Store an entry with a checksum. A full disk costs only speed, so it raises nothing.

    Args:
        path: The entry's file.
        content: What `read_entry` is to return.
    """
    with suppress(OSError):
        write_bytes(path, content + _checksum(content), durable=False)


def read_entry(path: Path) -> memoryview | None:
    """Return an entry's contents, or None if it is absent or damaged.

    Args:
        path: The entry's file.
    """
    with suppress(OSError):
        stored = memoryview(path.read_bytes())
        return stored[:-8] if stored[-8:] == _checksum(stored[:-8]) else None
    return None


def _checksum(content: bytes | memoryview) -> bytes:
    # A sum of 64-bit words is enough against accidents, and a CRC would slow the loader by a fifth.
    words = np.frombuffer(content, np.uint64, len(content) // 8)
    total = int(words.sum()) + sum(content[words.nbytes :]) + len(content) + 1
    return (total % 2**64).to_bytes(8, "little")
