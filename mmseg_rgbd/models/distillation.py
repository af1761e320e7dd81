"""Training with a teacher, as PrimKD does (Hao et al., ACM Multimedia 2024)."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.models import EncoderDecoder
from mmseg.registry import MODELS
from torch import Tensor, nn

from ..errors import UserError
from ..interfaces import Pyramid
from ..internals import swapped
from ..layers.logits import with_both_classes
from ..layers.resize import resize_to

HINTS = "hints."
"""The prefix of the hint convolutions' keys, the only weights that a plain EncoderDecoder lacks."""


@MODELS.register_module()
class DistilledEncoderDecoder(EncoderDecoder):
    """An EncoderDecoder that also learns from a teacher, by knowledge distillation as in PrimKD.

    It adds two losses. One is the KL divergence between the teacher's class probabilities and the
    student's. The other, the hint loss, is the largest of the mean squared errors between their
    pyramids' levels. TeacherHook supplies the teacher, so testing needs none.

    Args:
        hints: A pair of widths, the student's and the teacher's, for each level. A 1x1 convolution
            projects the one to the other. If it is empty, there is no hint loss.
        logit_weight: Factor on the KL divergence.
        hint_weight: Factor on the hint loss.
        **parts: Passed to mmseg's EncoderDecoder.
    """

    def __init__(
        self,
        *,
        hints: Sequence[Sequence[int]] = (),
        logit_weight: float = 1.0,
        hint_weight: float = 0.1,
        **parts: Any,
    ) -> None:
        super().__init__(**parts)
        self.hints = nn.ModuleList(nn.Conv2d(ours, theirs, 1) for ours, theirs in hints)
        self.logit_weight, self.hint_weight = logit_weight, hint_weight
        # The teacher maps inputs to a pyramid and logits. It is a function, not a module, so that
        # it is neither saved nor trained.
        self.teacher: Callable[[Tensor], tuple[Pyramid, Tensor]] | None = None

    def loss(self, inputs: Tensor, samples: Any) -> dict[str, Tensor]:
        """Return the student's own losses and the distillation losses, by name."""
        if self.teacher is None:
            raise UserError("DistilledEncoderDecoder has no teacher. Add a TeacherHook.")
        outputs: dict[str, Any] = {}

        def recording(owner: Any, name: str) -> Any:
            method = getattr(owner, name)
            return swapped(owner, name, lambda *args: outputs.setdefault(name, method(*args)))

        # Heads compute their losses in different ways, so record the student's pyramid and logits
        # while the stock method runs.
        with recording(self, "extract_feat"), recording(self.decode_head, "forward"):
            losses = super().loss(inputs, samples)
        levels, logits = self.teacher(inputs)
        ours, theirs = (
            resize_to(with_both_classes(scores.float()), inputs.shape[2:]).log_softmax(1)
            for scores in (outputs["forward"], logits)
        )
        divergence = F.kl_div(ours, theirs, reduction="none", log_target=True).sum(1).mean()
        losses["teacher.loss_logits"] = self.logit_weight * divergence
        if self.hints:
            hint_loss = self._largest_hint_loss(outputs["extract_feat"], levels)
            losses["teacher.loss_hint"] = self.hint_weight * hint_loss
        return losses

    def _largest_hint_loss(self, ours: Pyramid, theirs: Pyramid) -> Tensor:
        """Return the largest mean squared error between a projected level and the teacher's."""
        pairs = list(zip(ours, theirs, strict=False))
        widths = [(int(own.shape[1]), int(other.shape[1])) for own, other in pairs]
        if widths != [(hint.in_channels, hint.out_channels) for hint in self.hints]:
            raise UserError(f"The student and the teacher have other widths. Set hints={widths}.")
        errors = [
            F.mse_loss(resize_to(hint(own), other.shape[2:]), other)
            for hint, (own, other) in zip(self.hints, pairs, strict=True)
        ]
        return torch.stack(errors).max()
