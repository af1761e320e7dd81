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

    Args:
        class_weight: One weight for each class, which makes the mean a weighted one. None weights
            all classes equally.
        loss_weight: Factor on the loss.
        loss_name: The loss's name in the log. MMEngine optimises it only if this contains "loss".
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
        """Return the loss of (B, K, H, W) logits against (B, H, W) labels.

        `weight` holds a pixel sampler's (B, H, W) weights. With `reduction_override="none"`, the
        result is each pixel's loss.
        """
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
        # The mean is weighted: each labelled pixel counts as much as its class.
        counts = valid if self.class_weight is None else valid * self.class_weight[labels * valid]
        total = counts.sum()
        return self.loss_weight * losses.sum() / torch.where(total > 0, total, 1)


@MODELS.register_module()
class PresentClassDice(nn.Module):
    """One minus the soft Dice score, averaged over the classes in the batch's labels.

    Only labelled pixels count. mmseg's Dice loss pools the classes, so rare ones would have almost
    no effect.

    Args:
        loss_weight: Factor on the loss.
        loss_name: The loss's name in the log. MMEngine optimises it only if this contains "loss".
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
        """Return the loss of (B, K, H, W) logits against (B, H, W) labels.

        `weight` holds a pixel sampler's (B, H, W) weights. The result is a scalar, whatever
        `reduction_override` says.
        """
        logits = with_both_classes(logits.float())
        probabilities = logits.movedim(1, -1).flatten(0, -2).softmax(-1)  # (pixels, K)
        valid = (labels != ignore_index).flatten()
        # Ignored pixels become class 0 with weight 0, so that every label is a valid index.
        truth, weights = labels.flatten() * valid, valid.to(probabilities.dtype)
        if weight is not None:
            weights = weights * weight.flatten()
        zeros = probabilities.new_zeros(probabilities.shape[1])
        overlap = zeros.index_add(0, truth, probabilities.gather(1, truth[:, None])[:, 0] * weights)
        area = zeros.index_add(0, truth, weights)
        with full_precision(logits):
            dice = 2 * overlap / (area + weights @ probabilities).clamp_min(1)
        return self.loss_weight * ((1 - dice) * (area > 0)).sum() / (area > 0).sum().clamp_min(1)
