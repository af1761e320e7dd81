"""Times `robustness` beside one stock test pass for each condition, interleaved, on one thread.

Usage: python benchmarks/robustness.py data/nyuv2
"""

import sys

import torch
from mmengine.dataset import pseudo_collate
from mmseg.evaluation import IoUMetric
from timing import HEADING, compare, use_cores

from mmseg_rgbd import load_config
from mmseg_rgbd.config import build_model
from mmseg_rgbd.inference.robustness import CONDITIONS, robustness_rows
from mmseg_rgbd.inference.trained import TrainedModel


def time_config(name: str, data_root: str) -> None:
    cfg = load_config(name, {"test_dataloader.dataset.indices": 1})
    trained = TrainedModel(cfg, build_model(cfg), name, data_root=data_root, device="cpu")
    plain, metric = build_model(cfg), IoUMetric()
    metric.dataset_meta = trained.dataset.metainfo

    @torch.inference_mode()
    def stock(_: int) -> None:
        for _ in CONDITIONS:  # Spoiling the depth is left out, in its favour.
            (sample,) = plain.test_step(pseudo_collate([trained.dataset[0]]))
            metric.process({}, [sample.to_dict()])

    compare(name, stock, lambda _: robustness_rows({name: trained}), rounds=3)


if __name__ == "__main__":
    print(f"{use_cores(1)}\n\n{HEADING}")
    for config in "spgnet_nyu_study", "spgnet_nyu_laptop":
        time_config(config, sys.argv[1])
