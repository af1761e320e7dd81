"""The error for problems that the user can put right."""

import errno
from collections.abc import Sequence

OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class UserError(ValueError):
    """Reports a problem that the user can fix. Commands print it without a traceback.

    Its message names the file or setting and says how to fix it.
    """

    @property
    def without_traceback(self) -> str:
        """Return the message alone, even if the error was raised in another process."""
        # An error raised in a data loader's worker has that process's traceback in front of it.
        return str(self).rpartition("UserError: ")[2].strip()


def first_few(items: Sequence[object], limit: int = 3) -> str:
    """Return the first few items and a count of the rest, to keep a message short.

    Args:
        items: The items to list.
        limit: The number of items to name.
    """
    listed = ", ".join(str(item) for item in items[:limit])
    return listed if len(items) <= limit else f"{listed} and {len(items) - limit} more"


def first_line(error: BaseException) -> str:
    """Return the first line of a library's error, for use inside one of our messages.

    Args:
        error: The error. If it has no message, the name of its type is returned.
    """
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
    """Reports a user's mistake together with findings, which `--json` still writes.

    Args:
        message: What is wrong, and how to fix it.
        figures: The command's findings.
    """

    def __init__(self, message: str, figures: object) -> None:
        super().__init__(message)
        self.figures = figures
