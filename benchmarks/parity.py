"""Holds baselines to their authors' code: size, logits on a real frame, and time.

Their model gets random weights and saves a checkpoint, which `import` converts. Both sides then
start from the frame's files, and take turns at the timing.

Usage: python benchmarks/parity.py RGB DEPTH CHECKOUT CONFIG...
"""

import subprocess
import sys
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import authors
import cv2
import numpy as np
import torch

TOLERANCE = 1e-4
ROUNDS = 5


def write_frame(rgb: str, depth: str, folder: Path) -> None:
    """The files that the authors' loaders read. HHA and the grey picture are ours."""
    from mmseg_rgbd import HHADepth, MinMaxDepth

    millimetres = cv2.imread(depth, cv2.IMREAD_UNCHANGED)
    metres = torch.from_numpy(millimetres / np.float32(1000))[None, None]
    files = {"rgb": cv2.imread(rgb), "depth": millimetres}
    for name, encoding in ("hha", HHADepth()), ("grey", MinMaxDepth()):
        files[name] = (255 * encoding(metres)[0].flip(0)).round().byte().permute(1, 2, 0).numpy()
    for name, picture in files.items():
        cv2.imwrite(str(folder / f"{name}.png"), picture)


def compare(config: str, checkout: Path, folder: Path) -> float:
    # Not at the top, as the authors' process imports this file too.
    from mmseg_rgbd import RGBDInferencer, load_config
    from mmseg_rgbd.apis.importing import import_checkpoint
    from mmseg_rgbd.config import build_model
    from mmseg_rgbd.evaluation.costs import count_parameters, time_pass

    line, theirs = get_context("spawn").Pipe()
    arguments = theirs, config, checkout, folder, torch.get_num_threads()
    get_context("spawn").Process(target=authors.serve, args=arguments, daemon=True).start()
    theirs.close()
    their_size, expected = line.recv()

    checkpoint = import_checkpoint(config, folder / "theirs.pth", folder / "ours")
    inferencer = RGBDInferencer(config=folder / "ours/config.py", checkpoint=checkpoint)
    prepared = inferencer.read(folder / "rgb.png", folder / "depth.png").prepared
    model = inferencer.model
    inputs = model.data_preprocessor.normalise(prepared["inputs"])[None]
    with torch.no_grad():
        logits = model.encode_decode(inputs, [{"img_shape": inputs.shape[2:]}]).numpy()
    error = np.abs(logits - expected).max() / np.ptp(expected)

    times = []
    for _ in range(ROUNDS):
        line.send(True)
        times.append((1000 * line.recv(), time_pass(model, inputs)))
    line.send(False)
    their_ms, our_ms = map(median, zip(*times, strict=True))
    with torch.device("meta"):
        our_size = count_parameters(build_model(load_config(config)))
    commit = subprocess.check_output(["git", "-C", checkout, "rev-parse", "--short=7", "HEAD"])
    print(
        f"| {config} | {commit.decode().strip()} | {their_size:,} | {our_size:,} | {error:.0e} "
        f"| {their_ms:.0f} | {our_ms:.0f} | {their_ms / our_ms:.2f}× |",
        flush=True,
    )
    return error


if __name__ == "__main__":
    rgb, depth, checkout, *configs = sys.argv[1:]
    errors = []
    for config in configs:
        with TemporaryDirectory() as folder:
            write_frame(rgb, depth, Path(folder))
            errors.append(compare(config, Path(checkout).resolve(), Path(folder)))
    sys.exit(not all(error <= TOLERANCE for error in errors))
