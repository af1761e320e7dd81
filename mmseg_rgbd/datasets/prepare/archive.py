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


class Archive:
    """`SOURCE/NAME/`, or else `SOURCE/NAME.zip`. Members are named from inside `NAME/`."""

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
        if self._zip is None:
            return sorted(path.relative_to(self.path).as_posix() for path in self.path.rglob("*"))
        return sorted(name.removeprefix(f"{self.name}/") for name in self._zip.namelist())

    def where(self, member: str) -> str:
        return str(self.path / member)

    def read(self, member: str) -> bytes:
        with reading(self.where(member)), self._open(member) as file:
            return file.read()

    def image(self, member: str) -> Image.Image:
        return decode_image(self.where(member), BytesIO(self.read(member)))

    @contextmanager
    def on_disk(self, member: str) -> Iterator[Path]:
        """For HDF5, which seeks: in a zip archive, each seek decompresses from the start."""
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
    """Turn what zipfile, h5py and scipy raise on a damaged or wrong file into one message."""
    damaged = (
        OSError,
        EOFError,
        KeyError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
        MatReadError,
    )
    try:
        yield
    except UserError:
        raise
    except damaged as error:
        if getattr(error, "errno", None) in OUT_OF_SPACE:
            raise
        raise UserError(
            f"Cannot read {source} ({first_line(error)}). It is missing, cut off or not the "
            "official file: download it again, and rerun."
        ) from error
