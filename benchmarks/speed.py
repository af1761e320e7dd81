"""Prints the table of docs/speed.md: our work beside a baseline, interleaved, on real frames.

Usage: python benchmarks/speed.py data/nyuv2 [--cores N] [--only PART...]
"""

import argparse

import torch
from speed_of_data import time_loader, time_scoring
from speed_of_models import time_inference, time_training
from speed_of_predict import time_predict
from timing import HEADING, use_cores

from mmseg_rgbd import register_all_modules

VGA = (480, 640)
PARTS = {
    "inference": [(time_inference, size, "cpu") for size in (VGA, (265, 365), (720, 1280))],
    "scores": [(time_scoring, size) for size in (VGA, (968, 1296))],
    "loader": [(time_loader, size) for size in (VGA, (530, 730))],
    "training": [(time_training, size, "cpu") for size in (VGA, (265, 365))],
    "predict": [(time_predict, VGA, 40), (time_predict, VGA, 1), (time_predict, (2160, 2880), 6)],
    "gpu": [(time_inference, VGA, "cuda"), (time_training, VGA, "cuda")],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    register_all_modules()
    print(f"{use_cores(args.cores)}\n\n{HEADING}")
    for part in args.only:
        if part == "gpu" and not torch.cuda.is_available():
            print("| SPGNet on a GPU | | | not measured | | |")
            continue
        for timer, *settings in PARTS[part]:
            timer(args.root, *settings)
