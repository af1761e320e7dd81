"""Time and peak memory of `predict`, `check` and `score`, on one frame and on N.

Usage: python benchmarks/scaling.py DATA_ROOT OUT [N]
"""

import sys
import time
from pathlib import Path

from peak import run_python

from mmseg_rgbd.files.frames import FrameFolder, read_list


def linked_frames(source: Path, count: int, root: Path) -> None:
    ids = [*read_list(source / "test.txt"), *read_list(source / "train.txt")][:count]
    for kind in "rgb", "depth", "label":
        (root / kind).mkdir(parents=True)
        for path in FrameFolder(source / kind).paths(ids, fix=""):
            (root / kind / path.name).symlink_to(path.resolve())


def measure(count: int, *arguments: object) -> None:
    start = time.perf_counter()
    megabytes = run_python("-m", "mmseg_rgbd", *arguments)
    seconds = time.perf_counter() - start
    print(f"{arguments[0]}, {count} frames: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    for count in 1, int(sys.argv[3]) if len(sys.argv) > 3 else 1000:
        root = Path(sys.argv[2], str(count))
        linked_frames(Path(sys.argv[1]), count, root)
        measure(count, "predict", root / "rgb", root / "depth", "--out", root / "out")
        measure(count, "check", root, "--dataset", "nyuv2", "--out", root / "sheet")
        measure(count, "score", root / "out/labels", root / "label", "--dataset", "nyuv2")
