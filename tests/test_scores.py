import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import pixels, save
from sklearn import metrics as sk

from mmseg_rgbd import ConfusionMetric, UserError
from mmseg_rgbd.cli.main import main
from mmseg_rgbd.evaluation.scores import SCORE_NAMES


def by_scikit_learn(truth, predicted, labels=None):
    macro = {"labels": labels, "average": "macro", "zero_division": 0}
    per_class = sk.jaccard_score, sk.f1_score, sk.precision_score, sk.recall_score
    values = [score(truth, predicted, **macro) for score in per_class]
    values += [sk.accuracy_score(truth, predicted), sk.cohen_kappa_score(truth, predicted)]
    return {name: 100 * value for name, value in zip(SCORE_NAMES, values, strict=True)}


def measure(truth, logits, *, predicted=None, names=None, **options):
    metric = ConfusionMetric(**options)
    metric.dataset_meta = {
        "classes": list("abcdefgh")[: logits.shape[1]],
        "reduce_zero_label": True,
    }
    predicted = logits.argmax(1) if predicted is None else predicted
    for index in range(len(truth)):
        maps = {"gt_sem_seg": truth[index, None], "pred_sem_seg": predicted[index, None]}
        sample = {key: {"data": data} for key, data in maps.items()}
        sample |= {"seg_logits": {"data": logits[index]}, **(names[index] if names else {})}
        metric.process(None, [sample])
    return metric.evaluate(len(truth)), metric.report


@pytest.fixture
def frames():
    """Class 3 is never predicted, 4 is never true, and 5 is neither."""
    truth = torch.randint(4, (3, 60, 80))
    logits = torch.randn(3, 6, 60, 80) + F.one_hot(truth, 6).permute(0, 3, 1, 2)
    logits[:, [3, 5]] -= 100
    truth[torch.rand(truth.shape) < 0.3] = 255
    truth[2] = 255
    return truth, logits


@pytest.mark.parametrize(("rule", "labels"), [("skip", None), ("zero", range(6))])
def test_scores_match_scikit_learn(frames, rule, labels):
    truth, logits = frames
    result, report = measure(truth, logits, absent_classes=rule)
    pair = truth[truth != 255], logits.argmax(1)[truth != 255]
    loss = F.cross_entropy(logits, truth, ignore_index=255).item()
    assert result == pytest.approx({**by_scikit_learn(*pair, labels), "Loss": loss}, rel=1e-6)
    assert report["confusion_matrix"] == sk.confusion_matrix(*pair, labels=range(6)).tolist()
    iou = 100 * sk.jaccard_score(*pair, average=None)
    assert report["per_class"]["IoU"] == pytest.approx([*iou, None if rule == "skip" else 0])


def test_classes_with_no_correct_pixel_lower_the_mean():
    truth = torch.arange(4).view(1, 2, 2)
    result, _ = measure(truth, torch.eye(4)[[0, 1, 3, 2]].view(1, 4, 2, 2))
    assert [result[name] for name in SCORE_NAMES[:5]] == [50] * 5


def test_bfloat16_logits_are_scored(frames):
    truth, logits = frames
    assert measure(truth, logits.bfloat16())[0] == measure(truth, logits.bfloat16().float())[0]


def test_no_loss_is_taken_from_logits_that_did_not_give_the_prediction(frames):
    truth, logits = frames
    assert "Loss" not in measure(truth, logits, predicted=logits.argmin(1))[0]


def test_what_cannot_be_scored_is_refused(frames):
    truth, logits = frames
    with pytest.raises(UserError, match="class index 6, but the data set has 6"):
        measure(truth.where(truth != 0, 6), logits)
    with pytest.raises(UserError, match="No pixel has a label"):
        measure(truth[2:], logits[2:])
    with pytest.raises(UserError, match="not finite"):
        measure(truth, logits * torch.nan)
    with pytest.raises(TypeError, match="absent_clases"):
        ConfusionMetric(absent_clases="zero")


def test_saved_predictions_keep_their_folders_and_ids(frames):
    truth, logits = frames
    measure(truth, logits, names=[{"frame_id": f"scene{i}/0"} for i in range(3)], output_dir="out")
    saved = np.stack([pixels(f"out/scene{i}/0.png") for i in range(3)])
    assert np.array_equal(saved, logits.argmax(1) + 1)
    with pytest.raises(UserError, match="overwrote each other"):
        measure(truth, logits, names=[{"img_path": f"{i}/0.jpg"} for i in range(3)], output_dir="o")


class TestScoreCommand:
    @pytest.fixture
    def predictions(self, rooms):
        for frame in range(6, 11):
            save(f"out/{frame:04d}.png", np.roll(pixels(rooms / f"label/{frame:04d}.png"), 3))
        return Path("out")

    def score(self, rooms, *options):
        return main(["score", "out", str(rooms / "label"), "--dataset", "rooms", *options])

    def test_matches_scikit_learn(self, own_rooms, predictions):
        label = own_rooms / "label/0006.png"
        save(label, np.triu(pixels(label)))
        assert self.score(own_rooms, "--json", "scores.json") == 0
        truth, predicted = (
            np.stack([pixels(folder / path.name) for path in sorted(predictions.iterdir())])
            for folder in (own_rooms / "label", predictions)
        )
        expected = by_scikit_learn(truth[truth > 0], predicted[truth > 0])
        report = json.loads(Path("scores.json").read_text())
        assert {name: report[name] for name in expected} == pytest.approx(expected)
        assert (report["frames"], report["format"]) == (5, 1)

    def test_a_missing_prediction_is_not_passed_over(self, rooms, predictions, capsys):
        (predictions / "0008.png").unlink()
        assert self.score(rooms) == 1
        assert "--split" in capsys.readouterr().err
        Path("part.txt").write_text("0006\n0007\n")
        assert self.score(rooms, "--split", "part.txt") == 0
        assert "Frames: 2" in capsys.readouterr().out

    def test_predictions_that_count_from_zero_are_refused(self, rooms, predictions, capsys):
        save("out/0007.png", pixels("out/0007.png") - 1)
        assert self.score(rooms) == 1
        assert "0007.png predicts 0" in capsys.readouterr().err

    def test_own_class_names(self, rooms, capsys):
        shutil.copytree(rooms / "label", "out")
        Path("names.txt").write_text(
            "\n".join(["墙", "b", "c", "d", "e", "f", "g"]), encoding="utf-8"
        )
        assert main(["score", "out", str(rooms / "label"), "--classes", "names.txt"]) == 0
        printed = capsys.readouterr().out
        assert "墙" in printed and "mIoU 100.000" in printed
