"""A run's folder."""

import re
from pathlib import Path

from ..errors import UserError


def latest_checkpoint(work_dir: str | Path) -> Path | None:
    """Find the furthest checkpoint by name: MMEngine's pointer file can be stale or cut off."""
    numbered = [
        (int(match[1]), path)
        for path in Path(work_dir).glob("*.pth")
        if (match := re.search(r"(\d+)$", path.stem)) and not path.name.startswith("best_")
    ]
    return max(numbered)[1] if numbered else None


def require_unused(work_dir: str | Path) -> None:
    if saved := sorted(Path(work_dir).glob("*.pth")):
        raise UserError(
            f"{work_dir} holds an earlier run ({saved[-1].name}). Add --resume to go on with it, "
            "or give another --work-dir."
        )
