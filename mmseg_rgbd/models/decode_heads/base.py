"""The base classes of our decode heads."""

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
    """The base of the decode heads that read a whole pyramid.

    It changes three of mmseg's defaults to match the papers: there is no dropout, the loss is
    averaged over labelled pixels only, and layers keep PyTorch's initialisation.

    Args:
        in_channels: Width of each level of the pyramid, from fine to coarse.
        channels: Width of the map that the classifier reads.
        **options: Passed to mmseg's BaseDecodeHead, such as `num_classes`.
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
        """Return the losses and the pixel accuracy, `acc_seg`, as mmseg's method does.

        mmseg finds the accuracy by sorting each pixel's logits, which takes longer than the loss.
        """
        labels = self._stack_batch_gt(samples)[:, 0]
        logits = resize_to(logits, labels.shape[1:], align_corners=self.align_corners)
        losses = self.losses_of(logits, labels, self.sampler)
        valid = labels != self.ignore_index
        predicted = torch.stack([best_class(frame) for frame in with_both_classes(logits)])
        hits = (predicted == labels) & valid
        return {**losses, "acc_seg": 100 * hits.sum() / valid.sum().clamp_min(1)}

    def predict_by_feat(self, logits: Tensor, metas: Sequence[dict[str, Any]]) -> Tensor:
        """Resize the logits to the input's size as mmseg does, but skip the copy if they fit."""
        size = metas[0]["img_shape"]
        if not isinstance(size, torch.Size):  # mmseg passes a torch.Size for a sliding window.
            size = metas[0].get("pad_shape", size)[:2]
        return resize_to(logits, size, align_corners=self.align_corners)

    def losses_of(self, logits: Tensor, labels: Tensor, sampler: Any = None) -> dict[str, Tensor]:
        """Return the losses by name, for (B, K, H, W) logits and (B, H, W) labels."""
        losses: dict[str, Any] = {}
        weight = None
        if sampler:
            weight = sampler.sample(with_both_classes(logits).float(), labels[:, None])
        is_list = isinstance(self.loss_decode, nn.ModuleList)
        for loss in self.loss_decode if is_list else [self.loss_decode]:
            value = loss(logits, labels, weight=weight, ignore_index=self.ignore_index)
            losses[loss.loss_name] = losses.get(loss.loss_name, 0) + value
        return losses

    def labels_at(self, size: Sequence[int], samples: Any) -> Tensor:
        """Return the samples' labels as (B, h, w), resized to `size` by nearest neighbour."""
        labels = self._stack_batch_gt(samples).float()
        return F.interpolate(labels, size, mode="nearest-exact")[:, 0].long()


class SideOutputHead(PyramidHead):
    """The base of the decode heads that are trained with side outputs (deep supervision).

    A subclass's `forward` appends intermediate maps to its second argument. Each gets its own 1x1
    classifier, and is scored at its own size with the head's losses.

    Args:
        *sizes: PyramidHead's `in_channels` and `channels`.
        side_channels: Width of each intermediate map, in the order in which they are appended.
        **options: Passed to mmseg's BaseDecodeHead.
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


def add_skip(upsampled: Tensor, skip: Tensor) -> Tensor:
    """Crop an upsampled map to the size of its skip connection, and add the two.

    The encoder rounds up when it halves an odd side, so doubling gives one row or column too many.

    Args:
        upsampled: The decoder's (B, C, H, W) map.
        skip: The encoder's map, which is of the same size or slightly smaller.
    """
    return upsampled.narrow(2, 0, skip.shape[2]).narrow(3, 0, skip.shape[3]) + skip
