"""Class weights measured on the training labels."""

import numpy as np
import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from tqdm import tqdm

from ...checkpoints.conditions import frames_of, unwrapped
from ...datasets.rgbd import RGBDDataset
from ...errors import UserError
from ...files.images import read_label
from ...models.losses import ValidPixelCrossEntropy


@HOOKS.register_module()
class MedianFrequencyHook(Hook):
    """Weights each class by the median frequency over its own (Eigen and Fergus, ICCV 2015).

    A class's frequency is its share of the pixels of the frames that hold it.
    """

    def before_train(self, runner: Runner) -> None:
        losses = [m for m in runner.model.modules() if isinstance(m, ValidPixelCrossEntropy)]
        dataset = unwrapped(runner.train_dataloader.dataset)
        if not losses or not isinstance(dataset, RGBDDataset):
            raise UserError("Use MedianFrequencyHook with ValidPixelCrossEntropy and RGBDDataset.")
        own, around = np.zeros((2, len(dataset.metainfo["classes"])))
        for frame in tqdm(frames_of(dataset), "Counting classes", unit="frame", delay=1):
            path = frame["seg_map_path"]
            labels = frame["label_coding"].to_indices(read_label(path), path)
            counts = np.bincount(labels.ravel(), minlength=256)[: len(own)]
            own += counts
            around += (counts > 0) * labels.size

        weights, seen = np.zeros(len(own)), own > 0
        frequency = own[seen] / around[seen]
        weights[seen] = np.median(frequency) / frequency
        runner.logger.info(f"Class weights: {weights.round(3).tolist()}")
        device = next(runner.model.parameters()).device
        for loss in losses:
            loss.class_weight = torch.tensor(weights, dtype=torch.float32, device=device)
