"""Gives a DistilledEncoderDecoder its teacher."""

from collections.abc import Sequence

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import Tensor

from ...checkpoints.record import input_settings
from ...checkpoints.resolver import resolve_model
from ...errors import UserError
from ...inference.trained import load_model
from ...interfaces import Pyramid
from ...models.distillation import DistilledEncoderDecoder
from ..run_state import classes_of, segmentor_of


@HOOKS.register_module()
class TeacherHook(Hook):
    """Loads the teacher of a DistilledEncoderDecoder when training starts.

    Args:
        teacher: A shipped model, a model file, a work folder, or a config and its checkpoint in a
            list. It must know the student's classes, and read colour alone or depth in the
            student's encoding.
    """

    def __init__(self, *, teacher: str | Sequence[str]) -> None:
        self.paths = [teacher] if isinstance(teacher, str) else list(teacher)

    def before_train(self, runner: Runner) -> None:
        student = segmentor_of(runner)
        if not isinstance(student, DistilledEncoderDecoder):
            raise UserError("TeacherHook needs model.type='DistilledEncoderDecoder'.")
        ours, name = student.data_preprocessor, self.paths[0]
        try:
            trained = load_model(resolve_model(*self.paths), device=str(ours.device))
        except UserError as error:
            raise UserError(f"{error}\nTrain the teacher first, or name another.") from error
        if trained.classes != classes_of(runner):
            raise UserError(f"The teacher {name} was trained on other classes than the student.")
        trained.optimise()
        teacher, theirs = trained.model, trained.model.data_preprocessor
        is_blind = getattr(teacher.backbone, "reads", None) == "rgb"
        wanted, given = (input_settings(c)["depth_encoding"] for c in (trained.cfg, runner.cfg))
        if not is_blind and wanted != given:
            raise UserError(
                f"The teacher {name} reads depth as {wanted}, and the student as {given}. Use one "
                "encoding, or a teacher that reads colour alone."
            )

        @torch.no_grad()
        def teach(inputs: Tensor) -> tuple[Pyramid, Tensor]:
            plain = [ours.denormalise(sample)[: 4 if is_blind else None] for sample in inputs]
            levels = teacher.extract_feat(torch.stack([theirs.normalise(one) for one in plain]))
            return levels, teacher.decode_head.forward(levels)

        student.teacher = teach
