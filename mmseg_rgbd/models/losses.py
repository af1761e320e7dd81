"""Segmentation losses."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ..layers.full_precision import full_precision
from ..layers.logits import with_both_classes


@MODELS.register_module()
class ValidPixelCrossEntropy(nn.Module):
    """Cross-entropy averaged over labelled pixels (SPGNet's equation 40), or 0 if there are none.

    mmseg's own loss divides by all pixels by default, and fails on class weights otherwise.
    """

    class_weight: Tensor | None

    def __init__(
        self,
        *,
        class_weight: Sequence[float] | None = None,
        loss_weight: float = 1.0,
        loss_name: str = "loss_ce",
    ) -> None:
        super().__init__()
        weights = None if class_weight is None else torch.tensor(class_weight, dtype=torch.float32)
        self.register_buffer("class_weight", weights, persistent=False)
        self.loss_weight = loss_weight
        self.loss_name = loss_name

    def forward(
        self,
        logits: Tensor,
        labels: Tensor,
        weight: Tensor | None = None,
        ignore_index: int = 255,
        reduction_override: str | None = None,
    ) -> Tensor:
        """Logits are (B, K, H, W); labels and a pixel sampler's `weight` are (B, H, W)."""
        losses = F.cross_entropy(
            with_both_classes(logits.float()),
            labels,
            self.class_weight,
            ignore_index=ignore_index,
            reduction="none",
        )
        if weight is not None:
            losses = losses * weight
        if reduction_override == "none":  # OHEMPixelSampler ranks the pixels by their losses.
            return self.loss_weight * losses
        valid = labels != ignore_index
        shares = valid if self.class_weight is None else valid * self.class_weight[labels * valid]
        total = shares.sum()
        return self.loss_weight * losses.sum() / torch.where(total > 0, total, 1)


@MODELS.register_module()
class PresentClassDice(nn.Module):
    """One minus the soft Dice score over the batch's labelled pixels, averaged over its classes.

    mmseg's Dice loss pools the classes, so rare ones would count for nothing.
    """

    def __init__(self, *, loss_weight: float = 1.0, loss_name: str = "loss_dice") -> None:
        super().__init__()
        self.loss_weight = loss_weight
        self.loss_name = loss_name

    def forward(
        self,
        logits: Tensor,
        labels: Tensor,
        weight: Tensor | None = None,
        ignore_index: int = 255,
        reduction_override: str | None = None,
    ) -> Tensor:
        shares = (
            with_both_classes(logits.float()).movedim(1, -1).flatten(0, -2).softmax(-1)
        )  # (pixels, K)
        valid = (labels != ignore_index).flatten()
        truth, counted = labels.flatten() * valid, valid.to(shares.dtype)
        if weight is not None:
            counted = counted * weight.flatten()
        zeros = shares.new_zeros(shares.shape[1])
        hits = zeros.index_add(0, truth, shares.gather(1, truth[:, None])[:, 0] * counted)
        true = zeros.index_add(0, truth, counted)
        with full_precision(logits):
            dice = 2 * hits / (true + counted @ shares).clamp_min(1)
        return self.loss_weight * ((1 - dice) * (true > 0)).sum() / (true > 0).sum().clamp_min(1)
