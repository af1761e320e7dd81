"""The error for problems that the user can put right."""

import errno
from collections.abc import Sequence

OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT)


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
