"""Finding frames by ID: a file's path inside its folder, without the extension."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ..errors import UserError, first_few
from .atomic import require_not_an_input, write_bytes
from .images import ARRAY_SUFFIXES, IMAGE_SUFFIXES

_SUFFIXES = IMAGE_SUFFIXES | ARRAY_SUFFIXES


class FrameFolder:
    """Indexes the images and arrays in a folder and its subfolders, by frame ID.

    Hidden files and folders are left out.

    Args:
        folder: The folder, which must hold at least one image or array.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if not self.folder.is_dir():
            raise UserError(f"{folder}: no such folder. Check the path.")
        self._files: dict[str, list[Path]] = defaultdict(list)
        for parent, subfolders, names in os.walk(self.folder, followlinks=True):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            prefix = Path(parent).relative_to(self.folder)
            for name in names:
                stem, suffix = os.path.splitext(name)
                if suffix.lower() in _SUFFIXES and not name.startswith("."):
                    self._files[(prefix / stem).as_posix()].append(Path(parent, name))
        if not self._files:
            raise UserError(f"{folder} holds no images. Check the path.")

    @property
    def ids(self) -> list[str]:
        """Return the IDs of all frames, sorted."""
        return sorted(self._files)

    def paths(self, ids: Sequence[str], *, fix: str) -> list[Path]:
        """Return one file for each ID. If some are missing, the error message ends with `fix`."""
        if missing := [f"{self.folder / frame}.*" for frame in ids if frame not in self._files]:
            raise UserError(f"Missing {first_few(missing)}. {fix}")
        for frame in ids:
            if len(self._files[frame]) > 1:
                duplicates = " and ".join(map(str, sorted(self._files[frame])))
                raise UserError(f"{duplicates} both claim to be frame {frame}. Remove all but one.")
        return [self._files[frame][0] for frame in ids]

    def listed_in(self, split: Path) -> list[str]:
        """Return the IDs that a split file lists. A line that matches no file is kept as it is."""
        # macOS stores file names in decomposed Unicode, so both sides are normalised.
        known = {normalize("NFC", frame): frame for frame in self._files}
        ids = []
        for line in read_list(split):
            candidates = _candidate_ids(normalize("NFC", line))
            ids.append(next((known[name] for name in candidates if name in known), line))
        _require_unique(ids, split)
        return ids


def _candidate_ids(line: str) -> Iterator[str]:
    """Yield the IDs that a line of a split file could mean, longest first.

    The line may be an ID or a path, may be quoted, and may have further columns.
    """
    yield line
    for column in line, *(line.split(gap)[0] for gap in "\t,; "):
        parts = column.strip("\"' ").replace("\\", "/").split("/")
        for start in range(len(parts)):
            yield (name := "/".join(parts[start:]))
            stem, suffix = os.path.splitext(name)
            if suffix.lower() in _SUFFIXES:
                yield stem


def frame_id(sample: Any) -> str:
    """Return a data sample's frame ID, or its file's stem if it is from one of mmseg's data sets.

    Args:
        sample: The data sample.
    """
    return sample.get("frame_id") or Path(sample.get("img_path")).stem


def result_path(sample: Any, folder: str | Path, suffix: str) -> Path:
    """Return the path for a frame's result, and refuse one that would overwrite its input files.

    Args:
        sample: The frame's data sample.
        folder: The output folder.
        suffix: The text to append to the frame's ID, such as ".png".
    """
    path = Path(folder, frame_id(sample) + suffix)
    require_not_an_input([path], map(sample.get, ("img_path", "depth_path", "seg_map_path")))
    return path


def read_list(path: Path) -> list[str]:
    """Return the names in a text file, such as a split's IDs or a data set's classes.

    Args:
        path: A UTF-8 file with one name on each line and no repeats. Blank lines are skipped.
    """
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError as error:
        raise UserError(f"{path}: no such file. Write it, with one name a line.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    names = [line.strip() for line in text.splitlines() if line.strip()]
    if not names:
        raise UserError(f"{path} is empty. Write one name a line.")
    _require_unique(names, path)
    return names


def _require_unique(names: Sequence[str], path: Path) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(f"{path} lists {first_few(repeated)} more than once. Keep one line each.")


def write_list(path: Path, names: Sequence[str]) -> None:
    """Write a text file with one name on each line.

    Args:
        path: The file.
        names: The names, in order.
    """
    write_bytes(path, "".join(f"{name}\n" for name in names).encode())
