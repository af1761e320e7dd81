import json
from pathlib import Path

import numpy as np
import pytest
from helpers import load, pixels, run, save
from scipy import ndimage

from mmseg_rgbd import load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.datasets.corruptions import in_poor_light, with_holes
from mmseg_rgbd.inference.robustness import CONDITIONS, corrupted_inputs, robustness_rows
from mmseg_rgbd.reporting.report import Report


@pytest.fixture(scope="module")
def model(tiny, checkpoint):
    return load(tiny, checkpoint)


def normalised(model, index=0, seed=0):
    """Condition -> the (4, H, W) input that the network reads."""
    inputs = [item["inputs"] for item in corrupted_inputs(model, index, seed)]
    batch = model.model.data_preprocessor({"inputs": inputs})["inputs"]
    return dict(zip(CONDITIONS, batch.numpy(), strict=True))


def test_noise_has_the_papers_deviation_after_normalisation_and_colour_is_untouched(model):
    inputs = normalised(model)
    clean = inputs["clean", None]
    for deviation in 0.05, 0.1, 0.2:
        noise = (inputs["noise", deviation] - clean)[3] / deviation
        assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.04)
    assert all(
        (corrupted[:3] == clean[:3]).all()
        for (kind, _), corrupted in inputs.items()
        if kind != "light"
    )


def test_poor_light_has_a_photon_counts_mean_and_variance_and_leaves_depth(model):
    dim = in_poor_light(np.full((200, 200, 3), 255, np.uint8), 0.01, np.random.default_rng(0))
    electrons = 10_000 * (dim / 255) ** 2.2
    assert (electrons.mean(), electrons.var()) == pytest.approx((100, 100 + 5**2), rel=0.05)
    inputs = normalised(model)
    clean, dusk, night = inputs["clean", None], inputs["light", 0.1], inputs["light", 0.01]
    assert clean[:3].mean() > dusk[:3].mean() > night[:3].mean() and (night[3] == clean[3]).all()


def test_colour_features_are_reused_only_for_the_same_image(model, monkeypatch):
    reused = robustness_rows({"model": model})
    monkeypatch.setattr(model.model.backbone, "colour_is_independent", False)
    assert [row["OA"] for row in reused] == pytest.approx(
        [row["OA"] for row in robustness_rows({"model": model})], abs=0.01
    )


def test_shifts_are_cardinal_repeat_the_border_and_vary_by_frame(model):
    directions = set()
    for index in range(5):
        inputs = normalised(model, index)
        for step in 1, 3, 5:
            (found,) = (
                (y, x)
                for y, x in np.ndindex(3, 3)
                if np.array_equal(
                    ndimage.shift(
                        inputs["clean", None][3],
                        step * np.array([y - 1, x - 1]),
                        None,
                        0,
                        "nearest",
                    ),
                    inputs["shift", step][3],
                )
            )
            directions.add(found)
    assert len(directions) > 1 and directions <= {(0, 1), (1, 0), (1, 2), (2, 1)}


@pytest.mark.parametrize("shape", [(480, 640), (97, 31)])
def test_holes_are_large_and_take_their_share(shape):
    holes = with_holes(np.ones(shape, np.float32), 0.25, np.random.default_rng(0)) == 0
    assert holes.mean() == pytest.approx(0.25, abs=1e-3) and ndimage.label(holes)[1] < 15


def test_a_frame_is_corrupted_by_its_name_and_the_seed_alone(model, tiny, checkpoint):
    alone = load(load_config(tiny, {"test_dataloader.dataset.indices": [3]}), checkpoint)
    first, again, other = normalised(model, 3), normalised(alone), normalised(model, 3, seed=1)
    np.testing.assert_equal(first, again)
    assert (first["noise", 0.1] != other["noise", 0.1]).any()


def test_scores_equal_a_test_on_files_corrupted_beforehand(tiny, own_rooms):
    metric = load_config(tiny, {"dataset.depth_encoding.type": "MetricDepth"})
    checkpoint = train(metric, epochs=6)
    rows = robustness_rows({"model": load(metric, checkpoint)})
    scores = {(row["perturbation"], row["level"]): row["Kappa"] for row in rows}
    expected = {}
    for condition, factor in (("clean", None), 1), (("scale", 2), 2), (("no depth", None), 0):
        for path in (own_rooms / "depth").iterdir():
            save(path, pixels(path) * factor)
        expected[condition] = evaluate(metric, checkpoint, data_root=own_rooms)["Kappa"]
    assert len(set(expected.values())) == 3
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-6)


def test_sliding_windows_score_as_in_a_test(tiny, checkpoint):
    slide = {"mode": "slide", "crop_size": (48, 64), "stride": (24, 32)}
    cfg = load_config(tiny, {"model.test_cfg": slide})
    clean = robustness_rows({"model": load(cfg, checkpoint)})[0]
    assert clean["Kappa"] == pytest.approx(evaluate(cfg, checkpoint)["Kappa"], abs=1e-6)


def test_the_command_takes_pairs_and_work_folders(tiny, checkpoint, capsys):
    models = [tiny, checkpoint.with_name("epoch_2.pth"), checkpoint.parent]
    assert run("robustness", *models, "--out", "out", "--json", "r.json") == 0
    rows = json.loads(Path("r.json").read_text())
    assert [row["model"] for row in rows] == ["tiny (1)"] * 15 + ["tiny (2)"] * 15
    assert (
        f"{rows[3]['mIoU']:.2f} ({rows[3]['mIoU'] - rows[0]['mIoU']:+.2f})"
        in capsys.readouterr().out
    )
    assert rows[15]["mIoU"] == pytest.approx(Report([checkpoint.parent]).as_json()[0]["mIoU"])
    assert pixels("out/robustness.png").std() > 0
    assert any("corrupted frames" in block.title for block in Report(["out"]).blocks)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("test_dataloader = dict(dataset=dict(split='train'))", "different frames"),
        ("test_evaluator = dict(absent_classes='skip')", "absent_classes"),
    ],
)
def test_models_that_are_scored_differently_share_no_table(tiny, checkpoint, capsys, change, words):
    Path("other.py").write_text(f"_base_ = {str(tiny)!r}\n{change}")
    assert run("robustness", tiny, checkpoint, "other.py", checkpoint) == 1
    assert words in capsys.readouterr().err


def test_arguments_out_of_order_are_named(tiny, checkpoint, capsys):
    for arguments in [tiny], [checkpoint, tiny]:
        assert run("robustness", *arguments) == 1
        assert "and then its checkpoint" in capsys.readouterr().err


@pytest.mark.gpu
def test_a_gpu_gives_the_cpus_scores(tiny, checkpoint):
    on_cpu, on_gpu = (
        robustness_rows({"model": load(tiny, checkpoint, device=d)}) for d in ("cpu", "cuda")
    )
    assert [row["OA"] for row in on_gpu] == pytest.approx([row["OA"] for row in on_cpu], abs=0.5)
