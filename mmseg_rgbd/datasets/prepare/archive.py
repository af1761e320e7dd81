"""A download's files, read from its zip archive or from the folder that it unpacks to."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from PIL import Image
from scipy.io.matlab import MatReadError

from ...errors import OUT_OF_SPACE, UserError, first_line
from ...files.images import decode_image

_BAD_FILE = OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error, MatReadError


class Archive:
    """Reads a download from the folder `SOURCE/NAME/`, or else from `SOURCE/NAME.zip`.

    Use it as a context manager. A member is named by its path inside `NAME/`.

    Args:
        source: The folder that holds the download.
        name: The download's name, without `.zip`.
    """

    def __init__(self, source: Path, name: str) -> None:
        self.name = name
        self.path = source / name if (source / name).is_dir() else source / f"{name}.zip"
        if not self.path.exists():
            raise UserError(
                f"{source} holds neither {name}.zip nor the folder {name}. Give the folder that "
                "holds the official downloads."
            )
        with reading(self.path):
            self._zip = None if self.path.is_dir() else zipfile.ZipFile(self.path)

    def __enter__(self) -> "Archive":
        return self

    def __exit__(self, *_: Any) -> None:
        if self._zip:
            self._zip.close()

    def members(self) -> list[str]:
        """Return the names of all members, sorted."""
        if self._zip is None:
            return sorted(path.relative_to(self.path).as_posix() for path in self.path.rglob("*"))
        return sorted(name.removeprefix(f"{self.name}/") for name in self._zip.namelist())

    def where(self, member: str) -> str:
        """Return a member's full path, for error messages."""
        return str(self.path / member)

    def read(self, member: str) -> bytes:
        """Return a member's bytes."""
        with reading(self.where(member)), self._open(member) as file:
            return file.read()

    def image(self, member: str) -> Image.Image:
        """Return a member decoded as an image."""
        return decode_image(self.where(member), BytesIO(self.read(member)))

    @contextmanager
    def on_disk(self, member: str) -> Iterator[Path]:
        """Yield a real path for a member, extracting it to a temporary folder if it is zipped.

        HDF5 needs this because it seeks, and a seek in a zip archive decompresses from the start.
        """
        if self._zip is None:
            yield self.path / member
            return
        with TemporaryDirectory() as folder:
            path = Path(folder, Path(member).name)
            with reading(self.where(member)), self._open(member) as file, path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
            yield path

    def _open(self, member: str) -> IO[bytes]:
        if self._zip is None:
            return (self.path / member).open("rb")
        return self._zip.open(f"{self.name}/{member}")


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Turn the errors that zipfile, h5py and scipy raise on a bad file into one `UserError`.

    The error for a full disk is left as it is.

    Args:
        source: The file that the `with` block reads, for the error message.
    """
    try:
        yield
    except UserError:
        raise
    except _BAD_FILE as error:
        if getattr(error, "errno", None) in OUT_OF_SPACE:
            raise
        raise UserError(
            f"Cannot read {source} ({first_line(error)}). It is missing, cut off or not the "
            "official file: download it again, and rerun."
        ) from error
