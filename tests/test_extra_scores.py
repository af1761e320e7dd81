import json
from pathlib import Path

import numpy as np
import pytest
from helpers import run
from scipy import ndimage
from scipy.spatial.distance import cdist

from mmseg_rgbd.evaluation.extras import EXTRAS, count_extras, with_extras
from mmseg_rgbd.evaluation.scores import EXTRA_NAMES, Scores, confusion_matrix

CLASSES = list("abcde")
SQUARE = np.ones((3, 3), bool)


def blobs(random, shape=(150, 200)):
    """Four of the five classes, in rounded regions of every size."""
    fields = [ndimage.gaussian_filter(random.normal(size=shape), 7) for _ in range(4)]
    return np.argmax(fields, 0)


def frames(seed):
    random = np.random.default_rng(seed)
    for truth in blobs(random), blobs(random):
        yield truth, np.where(blobs(random) == 0, blobs(random), np.roll(truth, (2, 1), (0, 1)))


def scored(pairs, absent="skip"):
    matrix = sum(confusion_matrix(t[t != 255], p[t != 255], 5) for t, p in pairs)
    counts = [count_extras(EXTRAS, t, p, t != 255, 5) for t, p in pairs]
    return with_extras(Scores(matrix, CLASSES, absent), counts).summary()


@pytest.mark.parametrize("seed", range(2))
def test_boundary_iou_is_its_definition_one_mask_at_a_time(seed):
    def band(mask):  # 2 % of a diagonal of 250.
        return mask & ~ndimage.binary_erosion(mask, SQUARE, iterations=5)

    pairs, ious = list(frames(seed)), []
    for index in range(4):
        true, predicted = np.array([[band(m == index) for m in pair] for pair in pairs]).swapaxes(
            0, 1
        )
        ious.append((true & predicted).sum() / (true | predicted).sum())
    assert scored(pairs)["mBoundaryIoU"] == pytest.approx(100 * np.mean(ious))
    assert scored(pairs, "zero")["mBoundaryIoU"] == pytest.approx(100 * np.sum(ious) / 5)


def test_boundary_f1_is_its_definition_by_all_distances():
    def outline(mask):
        return np.argwhere(mask & ~ndimage.binary_erosion(mask, SQUARE, border_value=1))

    pairs, f1 = list(frames(2)), []
    for index in range(4):
        near = [cdist(outline(t == index), outline(p == index)) <= 1.875 for t, p in pairs]
        recall, precision = (np.hstack([n.any(axis) for n in near]).mean() for axis in (1, 0))
        f1.append(2 * precision * recall / (precision + recall))
    assert scored(pairs)["mBoundaryF1"] == pytest.approx(100 * np.mean(f1))


def test_what_is_predicted_on_void_never_counts():
    (truth, predicted), (other, _) = frames(3)
    void = ndimage.morphological_gradient(truth, 3) > 0  # Strips between objects, as in NYUv2.
    labels = np.where(void, 255, truth)
    assert scored([(labels, predicted)]) == scored([(labels, np.where(void, other, predicted))])
    perfect = scored([(labels, np.where(void, other, truth)), (np.full_like(truth, 255), other)])
    assert [perfect[name] for name in EXTRA_NAMES] == [100] * 5


def test_a_void_strip_does_not_lend_its_outline_to_the_prediction():
    truth = np.zeros((150, 200), int)
    truth[:, 100:], truth[:, 99:101] = 1, 255
    assert scored([(truth, np.zeros_like(truth))])["mBoundaryF1"] == 0


def test_objects_are_sized_by_cocos_limits():
    truth = np.zeros((480, 640), int)
    truth[:31, :33] = truth[100:132, :32] = truth[200:296, :96] = 1  # 1023, 1024 and 9216 pixels.
    truth[:10, 300:310] = 2
    predicted = truth.copy()
    predicted[:31, :11] = predicted[100:124, :32] = predicted[200:248, :96] = 0
    scores = scored([(truth, predicted)])
    expected = [100 * (2 / 3 + 1) / 2, 25, (100 + 50) / 2]
    assert [scores[name] for name in EXTRA_NAMES[2:]] == pytest.approx(expected)


def test_test_and_score_agree(tiny, checkpoint, rooms):
    extras = ["--boundaries", "--sizes"]
    assert run("test", tiny, checkpoint, "--out", "out", "--json", "a.json", *extras) == 0
    options = ["--dataset", "rooms", "--absent-classes", "zero", "--json", "b.json", *extras]
    assert run("score", "out", rooms / "label", *options) == 0
    tested, rescored = (json.loads(Path(name).read_text()) for name in ("a.json", "b.json"))
    assert {"mBoundaryIoU", "mBoundaryF1", "mRecall_large"} < set(rescored)
    del rescored["made_by"]
    assert rescored.items() < tested.items()


def test_a_metric_that_would_ignore_the_flags_is_refused(tiny, checkpoint, capsys):
    stock = ["--cfg-options", "test_evaluator.type=IoUMetric"]
    assert run("test", tiny, checkpoint, "--sizes", *stock) == 1
    assert "ConfusionMetric" in capsys.readouterr().err
