import csv
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import load, pixels, run, save
from sklearn.metrics import accuracy_score

from mmseg_rgbd import RGBDInferencer, load_config
from mmseg_rgbd.apis.explain import explain, inner_maps


@pytest.mark.parametrize("divisor", [1, 32])
@torch.no_grad()
def test_the_prior_is_figure_9s_even_under_padding(tiny, checkpoint, divisor):
    cfg = load_config(tiny, {"model.data_preprocessor.test_cfg": {"size_divisor": divisor}})
    trained = load(cfg, checkpoint, device="cpu")
    model, prepared = trained.model, trained.prepare(trained.frame(0))
    maps = inner_maps(model, prepared)

    inputs = model.data_preprocessor({key: [value] for key, value in prepared.items()})["inputs"]
    rgb, depth = (pyramid[0] for pyramid in model.backbone(inputs))
    prior = model.neck.correct[0].prior(rgb, model.neck.project_depth[0](depth)).mean(1, True)
    expected = F.interpolate(prior, inputs.shape[2:], mode="bilinear")[0, 0, :72, :96]
    np.testing.assert_allclose(maps["Prior"]["neck.correct.0"], expected, atol=1e-6)
    assert [len(stages) for stages in maps.values()] == [2, 2, 2]
    assert not any(module._forward_hooks for module in model.modules())


def test_the_worst_frames_have_the_most_wrong_pixels(tiny, checkpoint, own_rooms):
    save(own_rooms / "label/0006.png", np.zeros((72, 96), "u1"))  # Nothing to be wrong about.
    predict, wrong = RGBDInferencer(config=tiny, checkpoint=checkpoint), {}
    for frame in "0007", "0008", "0009", "0010":
        rgb, depth, label = (
            own_rooms / kind / f"{frame}.png" for kind in ("rgb", "depth", "label")
        )
        truth = pixels(label)
        wrong[frame] = 1 - accuracy_score(truth[truth > 0], predict(rgb, depth).labels[truth > 0])
    worst = explain([tiny, checkpoint], Path("out"), worst=2, data_root=own_rooms)
    assert worst == sorted(wrong, key=wrong.get, reverse=True)[:2]
    with open("out/frames.csv") as file:
        _, *rows = csv.reader(file)
    assert {frame: float(value) / 100 for frame, value in rows} == pytest.approx(wrong)


def test_the_command_draws_a_panel_for_each_model(tiny, checkpoint, capsys):
    few = ["--frames", "0007", "--worst", 0]
    assert run("explain", checkpoint.parent, "--out", "one", *few) == 0
    assert run("explain", checkpoint.parent, tiny, checkpoint, "--out", "two", *few) == 0
    one, two = pixels("one/compare.png"), pixels("two/compare.png")
    assert two.shape[1] - one.shape[1] == 324
    np.testing.assert_array_equal(two[-240:, 4 * 324 : 5 * 324], one[-240:, 3 * 324 : 4 * 324])
    assert {path.name for path in Path("one").rglob("*.png")} == {"compare.png", "0007.png"}
    assert run("explain", checkpoint.parent, "--frames", "7") == 1
    assert "Its IDs are 0006" in capsys.readouterr().err
