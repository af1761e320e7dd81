"""`predict` on a folder, beside a plain eager loop over the same model. Both start a new process.

Run as a script, with FRAMES OUT, it is that loop.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
from peak import run_python
from speed_of_data import resized_copy
from timing import compare

from mmseg_rgbd.checkpoints.resolver import ModelSource
from mmseg_rgbd.datasets.transforms.loading import load_frame
from mmseg_rgbd.files.images import write_image
from mmseg_rgbd.inference.trained import load_model
from mmseg_rgbd.reporting.drawing import overlay


def plain_loop(frames: Path, out: Path) -> None:
    trained = load_model(ModelSource("nyuv2-small"), device="cpu")  # Not optimised.
    for path in sorted(frames.glob("rgb/*")):
        frame = load_frame(path, frames / f"depth/{path.stem}.png", trained.depth_format, None)
        (sample,) = trained.predict([trained.unlabelled(dict(frame))])
        indices, rgb = sample.pred_sem_seg.data[0].byte().numpy(), frame["img"][..., ::-1]
        write_image(out / f"labels/{path.stem}.png", trained.coding.to_ids(indices))
        picture = overlay(rgb, indices, trained.classes, trained.palette)
        write_image(out / f"overlays/{path.stem}.jpg", picture)


def time_predict(root: str, size: tuple[int, int], count: int, rounds: int = 5) -> None:
    with TemporaryDirectory() as name:
        resized_copy(root, folder := Path(name), size, count)
        ours = ["-m", "mmseg_rgbd", "predict", folder / "rgb", folder / "depth", "--device", "cpu"]
        commands = {"plain": [__file__, folder], "ours": [*ours, "--out"]}
        peaks: dict[str, float] = {}

        def work(side: str) -> Any:
            return lambda _: peaks.update({side: run_python(*commands[side], folder / side)})

        def checked() -> str:
            plain, fast = (
                np.stack([cv2.imread(str(p), 0) for p in sorted(folder.glob(f"{side}/labels/*"))])
                for side in commands
            )
            if (equal := (plain == fast).mean()) < 0.9999:
                raise SystemExit(f"Only {equal:.2%} of the labels are equal.")
            return f"{equal:.3%} equal; peak {peaks['plain']:.0f} → {peaks['ours']:.0f} MB"

        title = f"`predict`, {count} of {size[1]}×{size[0]}, with start-up"
        compare(title, work("plain"), work("ours"), rounds, checked)


if __name__ == "__main__":
    plain_loop(*map(Path, sys.argv[1:]))
