"""Writing without loss: a crash leaves the old file or the whole new one, and inputs stay."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import UserError

# A killed run's loader workers hold its lock until they notice, within five seconds.
_LOCK_WAIT_SECONDS = 10


@contextmanager
def replacing(path: Path, *, writer: str = "", durable: bool = True) -> Iterator[Path]:
    """Yield a hidden sibling to write, which takes `path`'s place once it is on the disk.

    Processes that may write one path at the same time each name themselves as `writer`. A file
    that is not `durable` need not survive a power cut.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}{writer}.partial")
    try:
        yield partial
        if durable:
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error  # A full disk names none.
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def write_json(path: Path, content: object) -> None:
    write_bytes(path, f"{json.dumps(content, ensure_ascii=False)}\n".encode())


def require_not_an_input(outputs: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
    taken = {Path(path).resolve() for path in inputs if path}
    for path in outputs:
        if path.resolve() in taken:
            raise UserError(f"The results would overwrite the input {path}. Give another folder.")


@contextmanager
def sole_writer_in(folder: str | Path) -> Iterator[None]:
    try:
        lock = FileLock(Path(folder, ".lock")).acquire(timeout=_LOCK_WAIT_SECONDS)
    except Timeout as error:
        raise UserError(f"Another run is using {folder}. Wait, or give another folder.") from error
    with lock:
        yield
