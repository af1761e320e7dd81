"""Times our loader and metric beside stock MMSegmentation's, interleaved, on one thread.

Usage: python benchmarks/against_stock.py data/nyuv2
"""

import sys
import time
from collections.abc import Callable, Mapping
from statistics import median
from typing import Any

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose
from mmseg.datasets.transforms import PackSegInputs
from mmseg.evaluation import IoUMetric

from mmseg_rgbd import ConfusionMetric, NYUv2Dataset, load_config, register_all_modules


def compare(title: str, work: Mapping[str, Callable[[int], Any]], rounds: int = 100) -> None:
    seconds: dict[str, list[float]] = {name: [] for name in work}
    for index in range(rounds):
        for name, step in work.items():
            np.random.seed(index)
            start = time.perf_counter()
            step(index)
            seconds[name].append(time.perf_counter() - start)
    stock = median(seconds["stock"])
    for name, values in seconds.items():
        print(f"{title}, {name}: {1000 * median(values):.1f} ms, {stock / median(values):.2f}x")


def load_depth(results: dict[str, Any]) -> dict[str, Any]:
    """What a user of stock mmseg has to write, to get the same sample."""
    depth = cv2.imread(results["depth_path"], cv2.IMREAD_UNCHANGED)
    results["depth"] = cv2.normalize(depth, None, 0, 1, cv2.NORM_MINMAX, cv2.CV_32F)
    return {**results, "seg_fields": [*results["seg_fields"], "depth"]}


def stack_depth(results: dict[str, Any]) -> dict[str, Any]:
    return {**results, "img": np.dstack([results["img"], results["depth"]])}


def time_loader(root: str) -> None:
    pipeline = load_config("spgnet_nyu").train_dataloader.dataset.pipeline
    ours = NYUv2Dataset(data_root=root, split="train", pipeline=pipeline)
    load = [{"type": "LoadImageFromFile"}, {"type": "LoadAnnotations"}, load_depth]
    stock = Compose([*load, *pipeline[3:-1], stack_depth, PackSegInputs()])
    compare("Loader", {"stock": lambda i: stock(ours.get_data_info(i)), "ours": ours.__getitem__})


def time_metric(height: int, width: int) -> None:
    logits = torch.randn(40, height, width)
    maps = {
        "gt_sem_seg": torch.randint(40, (1, height, width)),
        "pred_sem_seg": logits.argmax(0)[None],
    }
    plain = {key: {"data": data} for key, data in maps.items()}
    with_logits = {**plain, "seg_logits": {"data": logits}}
    stock, ours = IoUMetric(), ConfusionMetric()
    stock.dataset_meta = ours.dataset_meta = NYUv2Dataset.METAINFO
    compare(
        f"Metric at {width}x{height}",
        {
            "stock": lambda _: stock.process({}, [plain]),
            "ours": lambda _: ours.process({}, [plain]),
            "ours with the loss": lambda _: ours.process({}, [with_logits]),
        },
    )


if __name__ == "__main__":
    register_all_modules()
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    time_loader(sys.argv[1])
    time_metric(480, 640)
    time_metric(968, 1296)
