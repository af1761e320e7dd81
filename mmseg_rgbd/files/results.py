"""Keeps a command from replacing files that other work made.

A folder of results records its files and what made them. A single file carries a mark of the work
inside it. The same work may replace its own results, and anything else needs `overwrite`.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import UserError, require_known_format
from .atomic import read_json, sole_writer_in, write_bytes, write_json
from .digest import file_digest, settings_digest

RECORD_FILE, RECORD_FORMAT = "made_by.json", 1
_FIX = "Give another place, or add --overwrite."


def claim_file(path: Path, work: object, *, overwrite: bool) -> str:
    """Refuse a file that other work made, and return the mark to write into the new one.

    Args:
        path: The file to be written.
        work: Plain data that tells this work from other work.
        overwrite: Whether the user allows any file to be replaced.
    """
    if path.exists() and not path.is_file():  # Such as /dev/stdout, which a rename would remove.
        raise UserError(f"{path} is not a plain file. Give the name of a new file.")
    mark = settings_digest(work)
    content = path.read_bytes() if path.exists() and not overwrite else b""
    if content.strip(b"[]\n") and mark.encode() not in content:
        raise UserError(f"{path} exists, and other work made it. {_FIX}")
    return mark


class ResultsFolder:
    """A folder that one command fills. Use it as a context, and `claim` files before writing.

    Args:
        folder: The folder.
        command: The name under which its files are recorded. Commands may share a folder.
        work: Plain data, such as the model and its settings, that all of those files share.
        overwrite: Whether the user allows other work's files to be replaced. The results that this
            command made for other work are then removed, so that the two never mix.
        model: The model's name or path, which is recorded for people to read but not compared.
    """

    def __init__(
        self, folder: str | Path, command: str, work: Any, overwrite: bool, model: str = ""
    ) -> None:
        self.folder, self.command, self.overwrite = Path(folder), command, overwrite
        self.work, self.model, self.record = work, model, Path(folder, RECORD_FILE)
        self.files: dict[str, Any] = {}  # Name -> its source, and its digest once it is finished.
        self._claimed: set[str] = set()

    def __enter__(self) -> "ResultsFolder":
        if self.record.exists():
            self.claim({})
        return self

    def __exit__(self, *_: object) -> None:
        if self._claimed:
            with self._recording():
                for name in self._claimed & self.files.keys():
                    source, _digest = self.files.pop(name)
                    if digest := self._digest(name):
                        self.files[name] = [source, digest]

    def holds(self, name: str, source: str) -> bool:
        """Return True if this work has already made a file from the same input.

        Args:
            name: The file's path inside the folder.
            source: The input.
        """
        return self.files.get(name, [None])[0] == source and (self.folder / name).exists()

    def claim(self, sources: Mapping[str, str]) -> None:
        """Record files as this work's, unless that would replace or mix with other work.

        Args:
            sources: Each file's path inside the folder, and the input that it is made from.
        """
        if not self.record.exists():  # Before the lock, to leave no trace in a stranger's folder.
            self._require_replaceable(sources)
        with self._recording():
            self._require_replaceable(sources)
            self.files.update({name: [source, None] for name, source in sources.items()})
        self._claimed.update(sources)

    def write(self, files: Mapping[str, bytes]) -> None:
        """Claim some files, and write them.

        Args:
            files: Each file's path inside the folder, and its contents.
        """
        self.claim(dict.fromkeys(files, ""))
        for name, content in files.items():
            write_bytes(self.folder / name, content)

    def _digest(self, name: str) -> str | None:
        return file_digest(path)[:16] if (path := self.folder / name).exists() else None

    def _require_replaceable(self, sources: Mapping[str, str]) -> None:
        for name, source in {} if self.overwrite else sources.items():
            digest = self._digest(name)
            if digest and self.files.get(name) not in ([source, None], [source, digest]):
                raise UserError(
                    f"{self.folder / name} exists, and other work made or changed it. {_FIX}"
                )

    @contextmanager
    def _recording(self) -> Iterator[None]:
        """Read `files` from the record, and write them back, while other processes wait."""
        with sole_writer_in(self.folder, ".made_by.lock"):
            record: dict[str, Any] = {"format": RECORD_FORMAT}
            if self.record.exists():
                record = read_json(self.record, "Give another folder.")
                require_known_format(record.get("format", 0), RECORD_FORMAT, self.record)
            entry = record.get(self.command, {"work": self.work, "files": {}})
            self.files = entry["files"]
            if settings_digest(entry["work"]) != settings_digest(self.work):
                self._remove_other_work()
            yield
            entry = {"model": self.model, "work": self.work, "files": self.files}
            write_json(self.record, {**record, self.command: entry})

    def _remove_other_work(self) -> None:
        for name, (_, digest) in self.files.items():
            # A file without a digest is still being written, or its process was killed.
            path, is_pending = self.folder / name, digest is None
            if not self.overwrite and (is_pending or path.exists()):
                raise UserError(
                    f"{self.folder} holds results of another model or other settings, which "
                    f"{RECORD_FILE} names. {_FIX}"
                )
            is_inside = path.resolve().is_relative_to(self.folder.resolve())
            if is_inside and digest in (None, self._digest(name)):
                path.unlink(missing_ok=True)
        self.files = {}
