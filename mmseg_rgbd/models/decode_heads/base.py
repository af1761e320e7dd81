"""What our heads share."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from torch import Tensor, nn

from ...interfaces import Pyramid
from ...layers.logits import best_class, with_both_classes
from ...layers.resize import resize_to


class PyramidHead(BaseDecodeHead):
    """Reads a whole pyramid, without mmseg's dropout, its loss over ignored pixels and its own
    initialisation, none of which the papers have.
    """

    def __init__(self, in_channels: Sequence[int], channels: int, **options: Any) -> None:
        defaults = {
            "input_transform": "multiple_select",
            "in_index": list(range(len(in_channels))),
            "dropout_ratio": 0,
            "loss_decode": {"type": "ValidPixelCrossEntropy"},
            "init_cfg": None,
        }
        super().__init__(list(in_channels), channels, **(defaults | options))

    def loss_by_feat(self, logits: Tensor, samples: Any) -> dict[str, Tensor]:
        """mmseg's, whose `acc_seg` sorts each pixel's logits and takes longer than the loss."""
        labels = self._stack_batch_gt(samples)
        logits = resize_to(logits, labels.shape[2:], align_corners=self.align_corners)
        losses, labels = self.losses_of(logits, labels[:, 0], self.sampler), labels[:, 0]
        valid = labels != self.ignore_index
        hits = (
            torch.stack([best_class(frame) for frame in with_both_classes(logits)]) == labels
        ) & valid
        return {**losses, "acc_seg": 100 * hits.sum() / valid.sum().clamp_min(1)}

    def predict_by_feat(self, logits: Tensor, metas: Sequence[dict[str, Any]]) -> Tensor:
        """mmseg's, but logits that have the input's size are not copied."""
        size = metas[0]["img_shape"]
        if not isinstance(size, torch.Size):  # Which is how mmseg marks a sliding window.
            size = metas[0].get("pad_shape", size)[:2]
        return resize_to(logits, size, align_corners=self.align_corners)

    def losses_of(self, logits: Tensor, labels: Tensor, sampler: Any = None) -> dict[str, Tensor]:
        """(B, K, H, W) and (B, H, W) in; each of `loss_decode` by name out."""
        losses: dict[str, Any] = {}
        weight = (
            sampler.sample(with_both_classes(logits).float(), labels[:, None]) if sampler else None
        )
        is_list = isinstance(self.loss_decode, nn.ModuleList)
        for loss in self.loss_decode if is_list else [self.loss_decode]:
            value = loss(logits, labels, weight=weight, ignore_index=self.ignore_index)
            losses[loss.loss_name] = losses.get(loss.loss_name, 0) + value
        return losses

    def labels_at(self, size: Sequence[int], samples: Any) -> Tensor:
        labels = self._stack_batch_gt(samples).float()
        return F.interpolate(labels, size, mode="nearest-exact")[:, 0].long()


class SideOutputHead(PyramidHead):
    """In training, also classifies the maps that `forward` appends to its second argument, and
    scores each at its own size with the head's losses.
    """

    def __init__(self, *sizes: Any, side_channels: Sequence[int], **options: Any) -> None:
        super().__init__(*sizes, **options)
        self.side_seg = nn.ModuleList(nn.Conv2d(n, self.out_channels, 1) for n in side_channels)

    def loss(self, pyramid: Pyramid, samples: Any, train_cfg: Any) -> dict[str, Tensor]:
        sides: list[Tensor] = []
        losses = self.loss_by_feat(self.forward(pyramid, sides), samples)
        for classify, maps in zip(self.side_seg, sides, strict=True):
            labels = self.labels_at(maps.shape[2:], samples)
            for loss in self.losses_of(classify(maps), labels).values():
                losses["loss_sides"] = losses.get("loss_sides", 0) + loss
        return losses


def with_skip(doubled: Tensor, skip: Tensor) -> Tensor:
    """An odd side was halved upwards, so that doubling gave one row or column too many."""
    return doubled.narrow(2, 0, skip.shape[2]).narrow(3, 0, skip.shape[3]) + skip
