"""The error for problems that the user can put right."""

import errno
from collections.abc import Sequence

OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class UserError(ValueError):
    """Its message names the file or setting and the fix; commands print it with no traceback."""

    @property
    def without_traceback(self) -> str:
        # From a loader worker, it arrives with that process's traceback in front of it.
        return str(self).rpartition("UserError: ")[2].strip()


def first_few(items: Sequence[object], limit: int = 3) -> str:
    """List the first items and count the rest, to keep a message short."""
    listed = ", ".join(str(item) for item in items[:limit])
    return listed if len(items) <= limit else f"{listed} and {len(items) - limit} more"


def first_line(error: BaseException) -> str:
    """Summarise a library's error for use inside one of our messages."""
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def require_known_format(stored: int, newest: int, source: object) -> None:
    """Refuse a file in a format that is newer than this release knows.

    Args:
        stored: The format's version in the file.
        newest: The latest version that we read.
        source: The file, for the message.
    """
    if stored > newest:
        raise UserError(f"{source} was written by a newer mmseg_rgbd. Upgrade this one.")


class FindingsError(UserError):
    """A mistake that comes with figures, which `--json` writes all the same.

    Args:
        message: What is wrong, and the fix.
        figures: The command's findings.
    """

    def __init__(self, message: str, figures: object) -> None:
        super().__init__(message)
        self.figures = figures
