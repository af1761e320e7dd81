import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import cut_off, pixels, save
from mmengine.dataset import pseudo_collate
from plyfile import PlyData
from scipy.special import softmax

from mmseg_rgbd import RGBDInferencer, UserError, load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.cli.main import main
from mmseg_rgbd.files.streaming import ahead
from mmseg_rgbd.reporting.drawing import overlay, paint_labels


@pytest.fixture(scope="module")
def trained(tiny, tmp_path_factory):
    """Trained for long enough that its predictions depend on both inputs."""
    config = load_config(tiny, {"default_hooks.checkpoint.interval": 20})
    return train(config, work_dir=tmp_path_factory.mktemp("longer"), epochs=20)


@pytest.fixture(scope="module")
def segment(tiny, trained):
    config = load_config(tiny, {"test_dataloader.dataset.data_root": "nowhere"})
    return RGBDInferencer(config=config, checkpoint=trained)


@pytest.fixture
def predict(tiny, trained):
    def run(rgb, depth, *options, out="out"):
        arguments = [rgb, depth, "--out", out, "--config", tiny, "--checkpoint", trained, *options]
        return main(["predict", *map(str, arguments)])

    return run


def test_predict_test_and_score_agree(tiny, trained, rooms, predict):
    report = evaluate(tiny, trained, out="tested")
    assert predict(rooms / "rgb", rooms / "depth") == 0
    assert len(list(Path("out/overlays").glob("*.jpg"))) == 11
    for path in Path("tested").glob("*.png"):
        assert np.array_equal(pixels(path), pixels(Path("out/labels", path.name)))
    main(["score", "tested", str(rooms / "label"), "--dataset", "rooms", "--json", "s.json"])
    assert json.loads(Path("s.json").read_text())["confusion_matrix"] == report["confusion_matrix"]
    assert report["OA"] > 70


def test_paths_and_arrays_in_any_unit_agree(segment, rooms):
    paths = rooms / "rgb/0007.png", rooms / "depth/0007.png"
    rgb, millimetres = map(pixels, paths)
    expected = segment(*paths).labels
    assert np.array_equal(segment(rgb, millimetres).labels, expected)
    assert np.array_equal(segment(rgb, millimetres[..., None] / 1000).labels, expected)
    assert np.array_equal(segment(rgb, millimetres * 5, depth_scale=5000).labels, expected)
    assert np.array_equal(segment(*paths).labels, expected)
    assert not np.array_equal(segment(rgb, millimetres[::-1]).labels, expected)
    assert not np.array_equal(segment(rgb[..., ::-1], millimetres).labels, expected)


def test_depth_is_read_in_the_units_that_the_model_was_trained_on(tiny, trained, rooms):
    config = load_config(tiny, {"test_dataloader.dataset.depth_scale": 5000})
    segment, seen = RGBDInferencer(config=config, checkpoint=trained), []
    segment.pipeline.transforms.insert(0, lambda frame: seen.append(frame["depth"].max()) or frame)
    rgb, depth = rooms / "rgb/0007.png", np.full((72, 96), 10_000, np.uint16)
    save("depth.png", depth)
    segment(rgb, "depth.png"), segment(rgb, depth), segment(rgb, depth / 5000)
    segment(rgb, "depth.png", depth_scale=1000)
    assert seen == [2, 2, 2, 10]


@pytest.mark.parametrize("size", [(301, 203), (9, 400), (1, 1)])
def test_results_have_the_frames_own_size(segment, size):
    result = segment(np.zeros((*size, 3), np.uint8), np.zeros(size, np.uint16))
    assert result.labels.shape == size and np.array_equal(result.labels, result.indices + 1)
    assert len(result.overlay()) == size[0]


def test_swapped_arguments_are_refused(segment, rooms):
    with pytest.raises(UserError, match="depth.0007.png looks like depth"):
        segment(rooms / "depth/0007.png", rooms / "rgb/0007.png")


def test_one_bad_pair_is_reported_and_the_rest_finish(own_rooms, predict, capsys):
    cut_off(own_rooms / "depth/0002.png")
    assert predict(own_rooms / "rgb", own_rooms / "depth") == 1
    assert "1 of 11 frames failed" in (error := capsys.readouterr().err) and "0002.png" in error
    assert len(list(Path("out/labels").iterdir())) == 10


def test_nested_frames_of_one_name_stay_apart(rooms, predict):
    for kind in "rgb", "depth":
        for scene, frame in ("a", "0000"), ("b", "0001"):
            save(f"{kind}/{scene}/0.png", pixels(rooms / kind / f"{frame}.png"))
    assert predict("rgb", "depth") == 0
    assert not np.array_equal(pixels("out/labels/a/0.png"), pixels("out/labels/b/0.png"))


def test_results_never_replace_inputs(tiny, trained, own_rooms, predict, capsys):
    shutil.copytree(own_rooms / "depth", "out/labels")
    assert predict(own_rooms / "rgb/0000.png", "out/labels/0000.png") == 1
    assert "would overwrite the input" in capsys.readouterr().err
    assert predict(own_rooms / "rgb", own_rooms / "depth") == 1  # They may be a user's true labels.
    assert "other work made" in capsys.readouterr().err
    with pytest.raises(UserError, match="would overwrite"):
        evaluate(tiny, trained, data_root=own_rooms, out=own_rooms / "label")
    (own_rooms / "rgb/0006.png").rename(own_rooms / "rgb/0006.jpg")
    with pytest.raises(UserError, match="would overwrite"):
        evaluate(tiny, trained, data_root=own_rooms, show_dir=own_rooms / "rgb")


def test_the_legend_holds_the_classes_in_the_picture():
    palette, indices = [[255, 0, 0], [0, 255, 0], [0, 0, 255]], np.zeros((60, 80), np.uint8)
    indices[:20] = 2
    picture = overlay(np.zeros((60, 80, 3), np.uint8), indices, ["a", "$b{", "c"], palette)
    assert [(picture[:, 80:] == colour).all(-1).any() for colour in palette] == [True, False, True]
    assert picture[[0, 59], 0].argmax(-1).tolist() == [2, 0]


def test_pictures_show_colour_depth_truth_and_prediction(tiny, trained, rooms, segment):
    evaluate(tiny, trained, show_dir="shown")
    assert len(list(Path("shown").glob("*.jpg"))) == 5
    picture = pixels("shown/0008.jpg")[-360:].astype(float)
    rgb, depth, truth, predicted = (picture[2::5, x + 4 : x + 482 : 5] for x in range(0, 1936, 484))
    files = [rooms / kind / "0008.png" for kind in ("rgb", "depth", "label")]
    assert np.abs(rgb - pixels(files[0])).mean() < 4
    assert np.corrcoef(depth[..., 1].ravel(), pixels(files[1]).ravel())[0, 1] < -0.95
    for panel, indices in (truth, pixels(files[2]) - 1), (predicted, segment(*files[:2]).indices):
        assert np.abs(panel - paint_labels(indices, segment.palette)).mean() < 4


def test_confidence_areas_and_points(rooms, predict, segment):
    rgb, depth = rooms / "rgb/0007.png", pixels(rooms / "depth/0007.png")
    depth[:10] = 0
    save("depth.png", depth)
    extras = "--confidence", "--areas", "--point-cloud"
    assert predict(rgb, "depth.png", *extras) == 1 and not Path("out").exists()
    assert predict(rgb, "depth.png", *extras, "--intrinsics", 80, 90, 47, 35) == 0
    labels = pixels("out/labels/0007.png")
    areas = json.loads(Path("out/areas/0007.json").read_text())["pixels"]
    assert areas == {name: (labels == id).sum() for id, name in enumerate(segment.classes, 1)}
    (sample,) = segment.model.test_step(pseudo_collate([segment.read(rgb, depth).prepared]))
    expected = softmax(sample.seg_logits.data.detach().cpu().numpy(), 0).max(0)
    assert np.abs(pixels("out/confidence/0007.png") / 255 - expected).max() < 0.003
    points = PlyData.read("out/clouds/0007.ply")["vertex"]
    columns = np.rint(80 * points["x"] / points["z"] + 47).astype(int)
    rows = np.rint(90 * points["y"] / points["z"] + 35).astype(int)
    assert len(rows) == 62 * 96 and np.allclose(points["z"], depth[rows, columns] / 1000)
    assert np.array_equal(points["label"], labels[rows, columns])
    assert np.array_equal(points["blue"], pixels(rgb)[rows, columns, 2])


def test_a_rerun_does_only_what_is_missing(own_rooms, predict, capsys):
    folders = own_rooms / "rgb", own_rooms / "depth"
    (own_rooms / "depth/0003.png").rename("aside.png")
    shutil.copy(own_rooms / "rgb/0004.png", own_rooms / "rgb/0004.jpg")
    assert predict(*folders) == 1 and "2 of 11 frames failed" in capsys.readouterr().err
    written = {path: path.stat().st_mtime_ns for path in Path("out").glob("*/*")}
    Path("aside.png").rename(own_rooms / "depth/0003.png"), (own_rooms / "rgb/0004.jpg").unlink()
    assert predict(*folders, "--skip-done") == 0
    assert len(written) == 18 and len(list(Path("out").glob("*/*"))) == 22
    assert all(path.stat().st_mtime_ns == time for path, time in written.items())


def test_reading_stays_just_ahead():
    taken = []
    for number in ahead(lambda item: item, (taken.append(n) or n for n in range(50)), threads=2):
        assert number < len(taken) <= number + 3
    assert number == 49
