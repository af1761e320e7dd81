import pytest
import torch
import torch.nn.functional as F
from helpers import load, weights
from mmengine.dataset import pseudo_collate

from mmseg_rgbd import RGBDRunner, TeacherHook, UserError, load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.train import train


def student(tiny, teacher, **options):
    widths = load_config(tiny).model.decode_head.in_channels
    taught = {
        "model.type": "DistilledEncoderDecoder",
        "model.hints": [(n, n) for n in widths],
        "custom_hooks": [{"type": "TeacherHook", "teacher": str(teacher)}],
        "work_dir": "student",
    }
    return load_config(tiny, taught | options)


def test_the_losses_are_primkds_and_the_teacher_gets_its_own_normalisation(tiny, checkpoint):
    other = {"model.data_preprocessor.mean": [9, 99, 199], "model.data_preprocessor.depth_std": [2]}
    runner = RGBDRunner.from_cfg(student(tiny, checkpoint.parent, **other))
    TeacherHook(teacher=str(checkpoint.parent)).before_train(runner)
    model, teacher = runner.model.eval(), load(tiny, checkpoint).model
    batch = pseudo_collate([runner.test_dataloader.dataset[index] for index in range(2)])
    data, taught = (m.data_preprocessor(batch, True) for m in (model, teacher))
    losses, size = model(**data, mode="loss"), data["inputs"].shape[2:]

    ours, theirs = model.extract_feat(data["inputs"]), teacher.extract_feat(taught["inputs"])
    q, p = (
        F.interpolate(m.decode_head(levels), size, mode="bilinear").softmax(1)
        for m, levels in ((model, ours), (teacher, theirs))
    )
    errors = [(h(a) - b).square().mean() for h, a, b in zip(model.hints, ours, theirs, strict=True)]
    torch.testing.assert_close(losses["teacher.loss_logits"], (p * (p / q).log()).sum(1).mean())
    torch.testing.assert_close(losses["teacher.loss_hint"], 0.1 * max(errors))


def test_a_student_is_tested_as_the_plain_model_without_its_teacher(tiny, checkpoint):
    last = train(student(tiny, checkpoint.parent), epochs=1)
    added = weights(last).keys() - weights(checkpoint).keys()
    assert added and all(key.startswith("hints.") for key in added)
    plain, whole = evaluate(tiny, last), evaluate(student(tiny, "gone"), last)
    assert plain["confusion_matrix"] == whole["confusion_matrix"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"custom_hooks": []}, "no teacher"),
        ({"custom_hooks.0.teacher": "gone"}, "Train the teacher first"),
        ({"model.hints": [(1, 1)]}, r"Set hints=\[\("),
        (
            {"dataset.depth_encoding.type": "MetricDepth"},
            "reads depth as .*MinMaxDepth",
        ),
    ],
)
def test_a_teacher_that_does_not_fit_is_explained(tiny, checkpoint, options, message):
    with pytest.raises(UserError, match=message):
        train(load_config(student(tiny, checkpoint.parent), options))
