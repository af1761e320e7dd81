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
"""The prefix of the only weights that the plain model lacks."""


@MODELS.register_module()
class DistilledEncoderDecoder(EncoderDecoder):
    """Adds two losses: the divergence of the student's class shares from the teacher's, and the
    largest of the levels' mean squared errors, each after a 1x1 convolution.

    `hints` holds a pair of widths, the student's and the teacher's, for each level of their
    pyramids, or nothing. TeacherHook supplies the teacher, so that testing needs none.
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
        # A function, so that it is neither saved nor trained: inputs in; pyramid and logits out.
        self.teacher: Callable[[Tensor], tuple[Pyramid, Tensor]] | None = None

    def loss(self, inputs: Tensor, samples: Any) -> dict[str, Tensor]:
        if self.teacher is None:
            raise UserError("DistilledEncoderDecoder has no teacher. Add a TeacherHook.")
        seen: dict[str, Any] = {}

        def keeping(owner: Any, name: str) -> Any:
            method = getattr(owner, name)
            return swapped(owner, name, lambda *args: seen.setdefault(name, method(*args)))

        # Each head has its own way from its logits to its losses.
        with keeping(self, "extract_feat"), keeping(self.decode_head, "forward"):
            losses = super().loss(inputs, samples)
        levels, logits = self.teacher(inputs)
        ours, theirs = (
            resize_to(with_both_classes(scores.float()), inputs.shape[2:]).log_softmax(1)
            for scores in (seen["forward"], logits)
        )
        divergence = F.kl_div(ours, theirs, reduction="none", log_target=True).sum(1).mean()
        losses["teacher.loss_logits"] = self.logit_weight * divergence
        if self.hints:
            losses["teacher.loss_hint"] = self.hint_weight * self._worst_hint(
                seen["extract_feat"], levels
            )
        return losses

    def _worst_hint(self, ours: Pyramid, theirs: Pyramid) -> Tensor:
        pairs = list(zip(ours, theirs, strict=False))
        widths = [(int(own.shape[1]), int(other.shape[1])) for own, other in pairs]
        if widths != [(hint.in_channels, hint.out_channels) for hint in self.hints]:
            raise UserError(f"The student and the teacher have other widths. Set hints={widths}.")
        errors = [
            F.mse_loss(resize_to(hint(own), other.shape[2:]), other)
            for hint, (own, other) in zip(self.hints, pairs, strict=True)
        ]
        return torch.stack(errors).max()
