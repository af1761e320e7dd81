"""Gives a DistilledEncoderDecoder its teacher."""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import Tensor

from ..engine.compatibility import input_settings
from ..errors import UserError
from ..models.distillation import DistilledEncoderDecoder
from ..structures import Pyramid
from .loading import load_models


@HOOKS.register_module()
class TeacherHook(Hook):
    """`teacher` is a work folder, a model file, or a config and its checkpoint in a list.

    It must know the student's classes, and read colour alone or depth in the student's encoding.
    """

    def __init__(self, *, teacher: str | Sequence[str]) -> None:
        self.paths = [teacher] if isinstance(teacher, str) else list(teacher)

    def before_train(self, runner: Runner) -> None:
        student: Any = runner.model.module if is_model_wrapper(runner.model) else runner.model
        if not isinstance(student, DistilledEncoderDecoder):
            raise UserError("TeacherHook needs model.type='DistilledEncoderDecoder'.")
        ours, name = student.data_preprocessor, self.paths[0]
        try:
            (trained,) = load_models(self.paths, device=str(ours.device))
        except UserError as error:
            raise UserError(
                f"{error}\nTrain the teacher first, or name it in TeacherHook."
            ) from error
        if trained.classes != list(runner.train_dataloader.dataset.metainfo["classes"]):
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
