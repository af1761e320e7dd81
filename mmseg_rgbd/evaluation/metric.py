"""The MMEngine metric around the confusion matrix."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.evaluator import BaseMetric
from mmengine.logging import MessageHub, MMLogger
from mmseg.registry import METRICS
from torch import Tensor

from ..errors import UserError, first_few
from ..files.atomic import write_json
from ..files.frames import result_path
from ..files.images import require_same_size, write_image
from ..files.labels import IGNORED, LabelCoding
from .extras import EXTRAS, Counts, count_extras, with_extras
from .scores import ABSENT_RULES, Scores, confusion_matrix

# On a CPU, the loss is several times faster in chunks of this many pixels, which fit the cache.
_PIXELS_PER_CHUNK = 4000
_MIN_EXPONENT = -80  # Lower exponents add nothing to the sum, and give slow denormal numbers.


@dataclass
class FrameCounts:
    """What the metric measured in one frame.

    Frames are kept apart so that MMEngine can drop those that a distributed sampler repeats to give
    every process the same number.

    Args:
        cells: The flat indices of the non-zero cells of the frame's confusion matrix.
        counts: The pixel counts in those cells.
        extras: The counts for the extra scores, by name.
        size: The height and width of the label map.
        loss_sum: The cross-entropy summed over the labelled pixels, or None if it is unknown.
        saved_as: The file that the prediction was written to, if any.
    """

    cells: np.ndarray
    counts: np.ndarray
    extras: Counts
    size: tuple[int, ...]
    loss_sum: float | None
    saved_as: str | None


@METRICS.register_module()
class ConfusionMetric(BaseMetric):
    """Computes mIoU, mF1, mPrecision, mRecall, OA, Kappa and the loss, for any mmseg config.

    The confusion matrix and the per-class scores are saved as JSON beside the log.

    Args:
        absent_classes: What to do with a class that is in neither truth nor prediction: "skip"
            leaves it out of the means, and "zero" scores it 0.
        extras: The extra scores to compute: "boundaries", "sizes" or both.
        ignore_index: The label of the pixels that are not scored.
        output_dir: A folder to write each prediction to, as a PNG with the data set's label ids.
        keep_results: Has no effect. It is accepted because mmseg's `test.py --out` passes it.
        prefix: Text to put before the names of the scores and of their file.
    """

    default_prefix = ""

    def __init__(
        self,
        *,
        absent_classes: str = "skip",
        extras: str | Sequence[str] = (),
        ignore_index: int = IGNORED,
        output_dir: str | None = None,
        keep_results: bool = True,
        prefix: str | None = None,
    ) -> None:
        # "gpu" gathers through the process group, on a CPU too; "cpu" needs a shared folder.
        super().__init__(collect_device="gpu", prefix=prefix)
        if absent_classes not in ABSENT_RULES:
            raise UserError(f"absent_classes is '{absent_classes}'. Use one of {ABSENT_RULES}.")
        self.extras = [extras] if isinstance(extras, str) else list(extras)
        if not set(self.extras) <= set(EXTRAS):
            raise UserError(f"extras is {extras}. Choose from {list(EXTRAS)}.")
        self.absent_classes = absent_classes
        self.ignore_index = ignore_index
        self.output_dir = output_dir
        self.conditions: dict[str, Any] = {}  # RGBDRunner fills it in, for the scores file.
        self.report: dict[str, Any] = {}

    def process(self, data_batch: Any, data_samples: Sequence[Mapping[str, Any]]) -> None:
        """Measure each frame of a predicted batch."""
        self.results += [self._measure(sample) for sample in data_samples]

    def compute_metrics(self, results: list[FrameCounts]) -> dict[str, float]:
        """Return the scores over all frames, and write their table and their JSON file."""
        saved = [frame.saved_as for frame in results if frame.saved_as]
        if len(set(saved)) < len(saved):
            raise UserError(
                f"Frames with one file name overwrote each other in {self.output_dir}. Give them "
                "distinct names, or use RGBDDataset, whose IDs keep their folders."
            )
        scores = self.scores(results)
        metrics = scores.summary()
        losses = [frame.loss_sum for frame in results if frame.loss_sum is not None]
        if len(losses) == len(results):
            # The capital L matters: MMEngine would smooth a "loss" over its last ten values.
            metrics["Loss"] = math.fsum(losses) / int(scores.matrix.sum())

        sizes = {frame.size for frame in results}
        size = list(sizes.pop()) if len(sizes) == 1 else None
        about = {"frames": len(results), "label_size": size, **self.conditions}
        self.report = {**scores.as_json(), **metrics, **about}
        logger = MMLogger.get_current_instance()
        logger.info(f"\n{scores.table()}")
        if logger.log_file:
            # Tests that start in the same second share a folder, and each keeps its own file.
            name = self._report_name()
            names = (f"{number}_{name}" if number > 1 else name for number in count(1))
            path = next(p for p in map(Path(logger.log_file).with_name, names) if not p.exists())
            write_json(path, self.report)
            logger.info(f"Scores and confusion matrix: {path}")
        return metrics

    def count(self, sample: Any) -> FrameCounts:
        """Measure one predicted SegDataSample, but skip the loss, which takes longest."""
        return self._measure({k: v for k, v in sample.to_dict().items() if k != "seg_logits"})

    def scores(self, results: Sequence[FrameCounts]) -> Scores:
        """Return the scores of the summed counts of some frames."""
        classes = self.dataset_meta["classes"]
        matrix = np.zeros((len(classes), len(classes)), np.int64)
        for frame in results:
            matrix.flat[frame.cells] += frame.counts
        scores = Scores(matrix, classes, self.absent_classes)
        return with_extras(scores, (frame.extras for frame in results))

    def _measure(self, sample: Mapping[str, Any]) -> FrameCounts:
        """Check one frame's labels and prediction, count them, and save the prediction if asked."""
        name = sample.get("seg_map_path", "The label")
        if "gt_sem_seg" not in sample:
            raise UserError("The frames reach the metric unlabelled. Load labels in the pipeline.")
        labels, prediction = sample["gt_sem_seg"]["data"][0], sample["pred_sem_seg"]["data"][0]
        require_same_size(name, labels.shape, "its prediction", prediction.shape)
        labels, prediction = labels.to(prediction.device).long(), prediction.long()

        truth, predicted = labels.cpu().numpy(), prediction.cpu().numpy()
        valid = truth != self.ignore_index
        pairs = {name: truth[valid], "The prediction": predicted[valid]}
        num_classes = len(self.dataset_meta["classes"])
        for source, indices in pairs.items():
            if (outside := indices[(indices < 0) | (indices >= num_classes)]).size:
                raise UserError(
                    f"{source} holds the class index {first_few(np.unique(outside).tolist())}, but "
                    f"the data set has {num_classes} classes. Check them, num_classes and "
                    "reduce_zero_label."
                )
        counts = confusion_matrix(pairs[name], pairs["The prediction"], num_classes).ravel()
        cells = counts.nonzero()[0]
        loss_sum = self._loss_sum(sample, labels, prediction)
        extras = count_extras(self.extras, truth, predicted, valid, num_classes)
        saved_as = self._save(sample, predicted)
        return FrameCounts(cells, counts[cells], extras, truth.shape, loss_sum, saved_as)

    def _loss_sum(self, sample: Mapping[str, Any], labels: Tensor, chosen: Tensor) -> float | None:
        """Return the cross-entropy summed over the labelled pixels.

        It is None if there are no logits, only one channel of them, or if the prediction `chosen`
        is not their argmax.
        """
        if "seg_logits" not in sample or len(sample["seg_logits"]["data"]) == 1:
            return None
        logits = sample["seg_logits"]["data"].movedim(0, -1).float()  # (H, W, K)
        valid = labels != self.ignore_index
        top, true = (logits.gather(2, ids[..., None]) for ids in (chosen, labels * valid))
        rows = max(_PIXELS_PER_CHUNK // labels.shape[1], 1) if logits.is_cpu else len(labels)
        sums, ones = [], logits.new_ones(logits.shape[2])
        for band, highest in zip(logits.split(rows), top.split(rows), strict=True):
            if (excess := (shifted := band - highest).amax()).isnan():
                raise UserError(
                    f"The logits for {sample.get('img_path')} are not finite. Use an earlier "
                    "checkpoint, or full precision."
                )
            if excess > 0:
                return None  # After TTA, the logits are those of the last view alone.
            sums.append(shifted.clamp_min_(_MIN_EXPONENT).exp_() @ ones)
        losses = torch.cat(sums).log_() + (top - true)[..., 0]
        return torch.where(valid, losses, 0).sum().item()

    def _save(self, sample: Mapping[str, Any], predicted: np.ndarray) -> str | None:
        """Write the prediction under `output_dir`, if that is set, and return its path."""
        if self.output_dir is None:
            return None
        path = result_path(sample, self.output_dir, ".png")
        write_image(path, LabelCoding.of(self.dataset_meta).to_ids(predicted))
        return str(path)

    def _report_name(self) -> str:
        """Return the name of the scores file, which holds the iteration during validation."""
        progress = MessageHub.get_current_instance().runtime_info
        prefix = f"{self.prefix}_" if self.prefix else ""
        if progress.get("loop_stage") == "val" and "iter" in progress:
            return f"{prefix}val_scores_iter_{progress['iter'] + 1}.json"
        return f"{prefix}scores.json"
