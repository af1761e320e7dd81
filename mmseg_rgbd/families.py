"""The two families of OpenMMLab distributions, which install the same import names.

`setup.py` runs this file on its own, so at module level it imports the standard library only.
"""

import sys
from collections.abc import Sequence

# Each upstream distribution, with the maintained fork's distribution that installs the same files.
FORK_OF = {name: f"onedl-{name}" for name in ("mmengine", "mmcv", "mmsegmentation", "mmpretrain")}
FORK_OF |= {"mmengine-lite": "onedl-mmengine", "mmcv-lite": "onedl-mmcv", "openmim": "onedl-mim"}


def installed(names: Sequence[str], folders: Sequence[str]) -> list[str]:
    """Return those of the given distributions that are installed.

    Args:
        names: The names of the distributions to look for.
        folders: The folders to search, such as `sys.path`.
    """
    from importlib.metadata import distributions  # Slow to import, and `--help` has no use for it.

    return [name for name in names if any(True for _ in distributions(name=name, path=[*folders]))]


def require_one_family() -> None:
    """Refuse an environment in which one family has overwritten the other's files."""
    from .errors import UserError

    both = [pair for pair in FORK_OF.items() if len(installed(pair, sys.path)) == len(pair)]
    if clashes := [name for pair in both for name in pair]:
        raise UserError(
            "Both upstream OpenMMLab and its onedl fork are installed, and they overwrite each "
            f"other's files. Run `pip uninstall {' '.join(clashes)}`, then install one family "
            "again: reinstalling mmseg_rgbd brings the fork."
        )
