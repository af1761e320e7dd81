import json
import platform
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import pytest
import torch
import torch.nn.functional as F
from helpers import REPOSITORY, load, pixels, python, randomised, run, save

from mmseg_rgbd import RGBDInferencer, UserError, load_config
from mmseg_rgbd.apis.export import export_model_file
from mmseg_rgbd.config import build_model
from mmseg_rgbd.datasets.room_generator import render_room
from mmseg_rgbd.inference.onnx.export import export_onnx
from mmseg_rgbd.inference.onnx.graph import RawFrameModel
from mmseg_rgbd.inference.onnx.opencv_resize import bilinear, nearest
from mmseg_rgbd.inference.onnx.operators import ExportableOperators
from mmseg_rgbd.inference.trained import TrainedModel


@pytest.mark.slow
def test_the_graph_takes_raw_frames_of_any_size(tiny_guided):
    cfg = load_config(tiny_guided)
    export_model_file(
        TrainedModel(cfg, randomised(build_model(cfg)), "tiny"), Path("model.safetensors")
    )
    assert run("export", "--model", "model.safetensors", "--out", "to/model.onnx") == 0
    (file,) = Path("to").iterdir()
    assert b"site-packages" not in file.read_bytes()
    session = onnxruntime.InferenceSession(file)
    segment = RGBDInferencer(model="model.safetensors")
    about = json.loads(session.get_modelmeta().custom_metadata_map["mmseg_rgbd"])
    assert about["classes"] == segment.classes
    for size in (72, 96), (131, 77), (60, 200):
        rgb, millimetres, _ = render_room(0, size)
        metres = millimetres / np.float32(1000)
        metres[:20, :30], metres[-5:] = np.inf, -1
        (labels,) = session.run(None, {"rgb": rgb, "depth": metres})
        assert labels.dtype == np.uint8 and len(np.unique(labels)) > 1
        assert (labels == segment(rgb, metres).labels).mean() > 0.99

    file.rename("model.onnx"), save("rgb.jpg", rgb), save("depth.png", millimetres)
    manual = (REPOSITORY / "docs/onnx.md").read_text(encoding="utf-8")
    python(
        "-c",
        manual.split("```")[1].removeprefix("python")
        + "import sys; assert 'torch' not in sys.modules",
    )
    assert (pixels("labels.png") == segment("rgb.jpg", "depth.png").labels).mean() > 0.99


@pytest.mark.slow
def test_a_graph_that_disagrees_is_not_written(tiny, checkpoint, monkeypatch):
    def wrong_when_traced(self, rgb, depth):
        return (depth + torch.compiler.is_compiling() * rgb[..., 0]).expand(7, -1, -1)

    monkeypatch.setattr(RawFrameModel, "logits", wrong_when_traced)
    monkeypatch.setattr("mmseg_rgbd.inference.onnx.export._LEAST_EQUAL", 0)
    with pytest.raises(UserError, match="at 96x72, .* logits are off"):
        export_onnx(load(tiny, checkpoint), Path("model.onnx"), size=(72, 96))
    assert not Path("model.onnx").exists()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model.data_preprocessor.test_cfg": {"size_divisor": 32}},
        {"model.test_cfg": {"mode": "slide", "crop_size": (48, 48), "stride": (32, 32)}},
    ],
)
def test_the_module_that_is_traced_gives_the_pipelines_logits(tiny, checkpoint, options):
    trained = load(load_config(tiny, options), checkpoint, device="cpu")
    steps, form = trained.unlabelled.transforms, trained.depth_format
    module = RawFrameModel(trained.model, steps, form, torch.arange(7))
    frame = trained.frame(0)
    (sample,) = trained.predict([trained.unlabelled(dict(frame))])
    with torch.no_grad():
        logits = module.logits(torch.tensor(frame["img"]).flip(2), torch.tensor(frame["depth"]))
    torch.testing.assert_close(logits, sample.seg_logits.data, atol=1e-4, rtol=0)


def test_an_hha_model_takes_the_picture_that_its_pipeline_makes(tiny):
    cfg = load_config(tiny, {"dataset.depth_encoding.type": "HHADepth"})
    trained = TrainedModel(cfg, build_model(cfg), "hha")
    steps, frame = trained.unlabelled.transforms, trained.frame(0)
    module = RawFrameModel(trained.model, steps, trained.depth_format, torch.arange(7))
    (sample,) = trained.predict([trained.unlabelled(dict(frame))])
    hha = torch.tensor(steps[0](frame)["depth"])
    torch.testing.assert_close(
        module.logits(torch.tensor(frame["img"]).flip(2), hha),
        sample.seg_logits.data,
        atol=1e-4,
        rtol=0,
    )


def test_the_stand_in_operators_equal_torchs_own():
    maps = torch.randn(2, 3, 13, 18)
    pooled, indices = F.max_pool2d(maps, 2, return_indices=True)

    def results():
        return [
            *(F.adaptive_avg_pool2d(maps, size) for size in (1, 6, (5, 7), (20, 31))),
            F.max_unpool2d(pooled, indices, [2, 2], output_size=[13, 18]),
            torch.linalg.matrix_power(maps[..., :3, :3], 5),
        ]

    expected = results()
    with ExportableOperators():
        torch.testing.assert_close(results(), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="ARM may round otherwise")
@pytest.mark.parametrize(
    "size", [(420, 560), (240, 320), (120, 160), (77, 333), (701, 900), (1, 1)]
)
def test_the_resizes_are_opencvs(size):
    image = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
    for ours, theirs in (bilinear, cv2.INTER_LINEAR), (nearest, cv2.INTER_NEAREST):
        resized = ours(torch.tensor(image).permute(2, 0, 1).int(), size).permute(1, 2, 0)
        assert np.array_equal(resized, cv2.resize(image, size[::-1], interpolation=theirs))
