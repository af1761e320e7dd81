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

# The loss is several times faster on a CPU in pieces of this size.
_PIXELS_IN_CACHE = 4000
_LEAST_EXPONENT = -80  # Lower ones add nothing, and take the slow path of denormal numbers.


@dataclass
class FrameCounts:
    """One a frame, so that MMEngine can drop the repeats that even out several processes."""

    cells: np.ndarray  # Flat positions of the matrix's non-zero cells.
    counts: np.ndarray
    extras: Counts
    size: tuple[int, ...]
    loss_sum: float | None
    saved_as: str | None


@METRICS.register_module()
class ConfusionMetric(BaseMetric):
    """mIoU, mF1, mPrecision, mRecall, OA, Kappa and the loss, for any mmseg config.

    The matrix and per-class scores are saved beside the log. `output_dir` also receives each
    prediction, in the data set's own ids. `keep_results` is what mmseg's `test.py --out` passes.
    `extras` adds the scores of "boundaries" and of object "sizes".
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
        self.results += [self._measure(sample) for sample in data_samples]

    def compute_metrics(self, results: list[FrameCounts]) -> dict[str, float]:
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
            # With a capital: MMEngine would log the mean of the last ten values of a "loss".
            metrics["Loss"] = math.fsum(losses) / int(scores.matrix.sum())

        sizes = {frame.size for frame in results}
        size = list(sizes.pop()) if len(sizes) == 1 else None
        about = {"frames": len(results), "label_size": size, **self.conditions}
        self.report = {**scores.as_json(), **metrics, **about}
        logger = MMLogger.get_current_instance()
        logger.info(f"\n{scores.table()}")
        if logger.log_file:
            # Tests that start in the same second share a folder, and each keeps its own file.
            names = (f"{number}_" * (number > 1) + self._report_name() for number in count(1))
            path = next(p for p in map(Path(logger.log_file).with_name, names) if not p.exists())
            write_json(path, self.report)
            logger.info(f"Scores and confusion matrix: {path}")
        return metrics

    def count(self, sample: Any) -> FrameCounts:
        """Measure a predicted SegDataSample, without the loss, which takes longest."""
        return self._measure({k: v for k, v in sample.to_dict().items() if k != "seg_logits"})

    def scores(self, results: Sequence[FrameCounts]) -> Scores:
        classes = self.dataset_meta["classes"]
        matrix = np.zeros((len(classes), len(classes)), np.int64)
        for frame in results:
            matrix.flat[frame.cells] += frame.counts
        scores = Scores(matrix, classes, self.absent_classes)
        return with_extras(scores, (frame.extras for frame in results))

    def _measure(self, sample: Mapping[str, Any]) -> FrameCounts:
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
        """Cross-entropy summed over labelled pixels, if the prediction came from these logits."""
        if "seg_logits" not in sample or len(sample["seg_logits"]["data"]) == 1:
            return None
        logits = sample["seg_logits"]["data"].movedim(0, -1).float()  # (H, W, K)
        valid = labels != self.ignore_index
        top, true = (logits.gather(2, ids[..., None]) for ids in (chosen, labels * valid))
        rows = max(_PIXELS_IN_CACHE // labels.shape[1], 1) if logits.is_cpu else len(labels)
        sums, ones = [], logits.new_ones(logits.shape[2])
        for band, highest in zip(logits.split(rows), top.split(rows), strict=True):
            if (excess := (shifted := band - highest).amax()).isnan():
                raise UserError(
                    f"The logits for {sample.get('img_path')} are not finite. Use an earlier "
                    "checkpoint, or full precision."
                )
            if excess > 0:
                return None  # After TTA, the logits are those of the last view alone.
            sums.append(shifted.clamp_min_(_LEAST_EXPONENT).exp_() @ ones)
        losses = torch.cat(sums).log_() + (top - true)[..., 0]
        return torch.where(valid, losses, 0).sum().item()

    def _save(self, sample: Mapping[str, Any], predicted: np.ndarray) -> str | None:
        if self.output_dir is None:
            return None
        path = result_path(sample, self.output_dir, ".png")
        write_image(path, LabelCoding.of(self.dataset_meta).to_ids(predicted))
        return str(path)

    def _report_name(self) -> str:
        progress = MessageHub.get_current_instance().runtime_info
        prefix = f"{self.prefix}_" if self.prefix else ""
        if progress.get("loop_stage") == "val" and "iter" in progress:
            return f"{prefix}val_scores_iter_{progress['iter'] + 1}.json"
        return f"{prefix}scores.json"
