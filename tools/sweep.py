"""What mim runs for `python -m mmseg_rgbd sweep`."""

import sys

from mmseg_rgbd.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["sweep", *sys.argv[1:]]))
