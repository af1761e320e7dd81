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
    """Sets the loss's class weights by median frequency balancing (Eigen and Fergus, ICCV 2015).

    A class's frequency is its pixel count divided by the total pixels of the training frames that
    contain it. Its weight is the median frequency divided by its own, or 0 if it never occurs. The
    hook needs `ValidPixelCrossEntropy` and an `RGBDDataset`.
    """

    def before_train(self, runner: Runner) -> None:
        """Count the classes in the training labels, and give the weights to every loss."""
        losses = [m for m in runner.model.modules() if isinstance(m, ValidPixelCrossEntropy)]
        dataset = unwrapped(runner.train_dataloader.dataset)
        if not losses or not isinstance(dataset, RGBDDataset):
            raise UserError("Use MedianFrequencyHook with ValidPixelCrossEntropy and RGBDDataset.")
        class_pixels, frame_pixels = np.zeros((2, len(dataset.metainfo["classes"])))
        for frame in tqdm(frames_of(dataset), "Counting classes", unit="frame", delay=1):
            path = frame["seg_map_path"]
            labels = frame["label_coding"].to_indices(read_label(path), path)
            counts = np.bincount(labels.ravel(), minlength=256)[: len(class_pixels)]
            class_pixels += counts
            frame_pixels += (counts > 0) * labels.size

        weights, seen = np.zeros(len(class_pixels)), class_pixels > 0
        frequency = class_pixels[seen] / frame_pixels[seen]
        weights[seen] = np.median(frequency) / frequency
        runner.logger.info(f"Class weights: {weights.round(3).tolist()}")
        device = next(runner.model.parameters()).device
        for loss in losses:
            loss.class_weight = torch.tensor(weights, dtype=torch.float32, device=device)
