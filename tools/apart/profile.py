"""What mim runs for `python -m mmseg_rgbd profile`.

This file's name would hide Python's own `profile`, which torch imports. So it lies apart from the
other scripts, and takes its folder off the path.
"""

import sys
from pathlib import Path

from mmseg_rgbd.cli.main import main

if __name__ == "__main__":
    sys.path[:] = [folder for folder in sys.path if Path(folder) != Path(__file__).resolve().parent]
    sys.exit(main(["profile", *sys.argv[1:]]))
