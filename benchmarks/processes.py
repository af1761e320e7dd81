"""Training in two CPU processes beside one, with a thread and the config's batch in each.

Usage: python benchmarks/processes.py data/nyuv2
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

STEPS = 20


def seconds_a_step(root: str, processes: int) -> float:
    launcher = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node", str(processes)]
    options = [
        f"train_dataloader.dataset.indices={2 * processes * STEPS}",
        "train_dataloader.batch_size=2",
        "train_dataloader.num_workers=0",
        "val_dataloader.dataset.indices=2",
        "default_hooks.logger.interval=1",
        "log_processor.window_size=1",
    ]
    with TemporaryDirectory() as folder:
        train = ["train", "spgnet_nyu_laptop", "--epochs", "1", "--no-pretrained"]
        train += ["--data-root", root, "--work-dir", folder, "--cfg-options", *options]
        command = [sys.executable, *launcher, "-m", "mmseg_rgbd", *train]
        one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
        subprocess.run(command, check=True, capture_output=True, env=one_thread)
        lines = next(Path(folder).glob("*/vis_data/scalars.json")).read_text().splitlines()
    return median(step["time"] for step in map(json.loads, lines) if "loss" in step)


if __name__ == "__main__":
    one, two = (seconds_a_step(sys.argv[1], processes) for processes in (1, 2))
    print(
        f"A step takes {one:.2f} s in one and {two:.2f} s in two: {2 * one / two:.2f}× the frames"
    )
