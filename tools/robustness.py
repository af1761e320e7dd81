"""What mim runs for `python -m mmseg_rgbd robustness`."""

import sys

from mmseg_rgbd.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["robustness", *sys.argv[1:]]))
