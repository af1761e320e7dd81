"""What mim runs for `python -m mmseg_rgbd predict`."""

import sys

from mmseg_rgbd.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["predict", *sys.argv[1:]]))
