"""Times the shipped models beside themselves on torch's own kernels, interleaved, on one thread.

Usage: python benchmarks/trained_models.py RGB DEPTH
"""

import sys
from contextlib import nullcontext
from unittest.mock import patch

import torch
from against_stock import compare

from mmseg_rgbd import RGBDInferencer
from mmseg_rgbd.deploy.model_file import SHIPPED
from mmseg_rgbd.models.backbones import plain_vit


def time_model(name: str, rgb: str, depth: str) -> None:
    segment = RGBDInferencer(model=name, device="cpu")

    def stock(_: int) -> object:
        with patch.object(plain_vit, "fast_products", nullcontext):
            return segment(rgb, depth).labels

    equal = (stock(0) == segment(rgb, depth).labels).mean()
    print(f"{name}: {equal:.3%} of the labels are equal")
    compare(name, {"stock": stock, "ours": lambda _: segment(rgb, depth)}, rounds=5)


if __name__ == "__main__":
    torch.set_num_threads(1)
    for model in SHIPPED:
        time_model(model, *sys.argv[1:])
