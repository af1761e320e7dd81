"""What mim runs for `python -m mmseg_rgbd explain`."""

import sys

from mmseg_rgbd.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["explain", *sys.argv[1:]]))
