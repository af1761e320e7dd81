"""The one way in which we write a file: a crash leaves the old file or the whole new one."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from ..errors import UserError, first_line

# A killed run's loader workers hold its lock until they notice, within five seconds.
_LOCK_WAIT_SECONDS = 10


@contextmanager
def replacing(path: Path, *, writer: str = "", durable: bool = True) -> Iterator[Path]:
    """Yield a hidden file to write, which takes the place of `path` once it is whole.

    Args:
        path: The final name. Its folder is made if need be.
        writer: Tells apart the hidden files of processes that write one path at the same time.
        durable: Whether to wait for the disk, so that the file survives a power cut.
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


def write_bytes(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Write a file whole, or not at all.

    Encode in memory and call this: libraries that write to a path may not notice a short write.

    Args:
        path: The file.
        content: All that it is to hold.
        durable: Whether to wait for the disk, so that the file survives a power cut.
    """
    with replacing(path, writer=uuid4().hex[:8], durable=durable) as partial:
        partial.write_bytes(content)


def json_bytes(content: object) -> bytes:
    """Encode as UTF-8 JSON, with escapes for the bytes of a file name that is not UTF-8.

    Args:
        content: Plain data.
    """
    return f"{json.dumps(content, ensure_ascii=False)}\n".encode(errors="backslashreplace")


def write_json(path: Path, content: object) -> None:
    """Write a JSON file whole, or not at all.

    Args:
        path: The file.
        content: Plain data.
    """
    write_bytes(path, json_bytes(content))


def read_json(path: Path, fix: str) -> Any:
    """Read a JSON file, and refuse one that is cut off or nested too deeply.

    Args:
        path: The file.
        fix: The advice that ends the message.
    """
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not whole JSON ({first_line(error)}). {fix}") from error


def write_config_text(path: Path, text: str) -> None:
    """Write a config file. A {{ in a name is escaped, as MMEngine would take it for a template.

    Args:
        path: The file.
        text: Its Python source.
    """
    write_bytes(path, text.replace("{{", r"\x7b\x7b").encode())


def require_not_an_input(outputs: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
    """Refuse to write over a file that the same command reads, even with --overwrite.

    Args:
        outputs: The files to be written.
        inputs: The files that are read.
    """
    taken = {Path(path).resolve() for path in inputs if path}
    for path in outputs:
        if path.resolve() in taken:
            raise UserError(f"The results would overwrite the input {path}. Give another folder.")


@contextmanager
def sole_writer_in(folder: str | Path, name: str = ".lock") -> Iterator[None]:
    """Hold a folder's lock, and refuse if another process keeps it.

    Args:
        folder: The folder, which is made if need be.
        name: The name of the lock file in it.
    """
    from filelock import FileLock, Timeout  # It is slow to import, and `--help` has no use for it.

    try:
        lock = FileLock(path := Path(folder, name)).acquire(timeout=_LOCK_WAIT_SECONDS)
    except Timeout as error:
        # On a file system without flock, the file itself is the lock, and outlives a killed job.
        raise UserError(
            f"Another run is using {folder}. Wait, or give another folder. If that run was killed, "
            f"delete {path}."
        ) from error
    with lock:
        yield
