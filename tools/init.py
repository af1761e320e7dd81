"""What mim runs for `python -m mmseg_rgbd init`."""

import sys

from mmseg_rgbd.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["init", *sys.argv[1:]]))
