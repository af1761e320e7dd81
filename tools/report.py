"""What mim runs for `python -m mmseg_rgbd report`."""

import sys

from mmseg_rgbd.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["report", *sys.argv[1:]]))
