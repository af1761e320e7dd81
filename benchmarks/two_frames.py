"""Trains each config through mim on two real frames, and prints how far its loss falls.

From random weights, at 128x96, with the config's own optimiser. A teacher comes before its student.

Usage: python benchmarks/two_frames.py DATA_ROOT STEPS CONFIG...
"""

import subprocess
import sys
from pathlib import Path

from mmseg_rgbd import load_config
from mmseg_rgbd.checkpoints.resolver import latest_checkpoint
from mmseg_rgbd.files.checkpoints import read_checkpoint


def train(name: str, root: str, steps: int) -> list[float]:
    cfg = load_config(name)
    load, encode, *_ = cfg.test_dataloader.dataset.pipeline
    small = {"type": "Resize", "scale": (128, 96)}
    pipeline = [load, encode, {"type": "LoadLabel"}, small, {"type": "PackRGBDInputs"}]
    for loader in cfg.train_dataloader, cfg.val_dataloader, cfg.test_dataloader:
        loader.update(num_workers=0)
        loader.dataset.update(data_root=root, split="train", indices=[0, 200], pipeline=pipeline)
    cfg.train_dataloader.batch_size, cfg.model.data_preprocessor.size = 2, (96, 128)
    cfg.default_hooks.checkpoint.update(interval=steps, save_optimizer=False)
    cfg.dump(config := Path(f"{name}.py").resolve())
    options = ["--epochs", str(steps), "--no-pretrained"]
    command = [sys.executable, "-m", "mim", "train", "mmseg_rgbd", str(config), *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    checkpoint = read_checkpoint(str(latest_checkpoint(Path("work_dirs", name))))
    return checkpoint["meta"]["mmseg_rgbd"]["run"]["epoch_loss"]


if __name__ == "__main__":
    root, steps, *names = sys.argv[1:]
    shares = []
    for name in names:
        first, *_, last = train(name, root, int(steps))
        shares.append(last / first)
        print(f"| {name} | {first:.2f} | {last:.2f} |", flush=True)
    sys.exit(max(shares) > 0.5)
