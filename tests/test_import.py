"""The `import` command, on a small SegFormer under its authors' names."""

import re
from pathlib import Path

import cv2
import pytest
import torch
import torch.nn.functional as F
from helpers import load, pixels, randomised, run

from mmseg_rgbd import RGBDInferencer, UserError, load_config
from mmseg_rgbd.apis.importing import import_checkpoint
from mmseg_rgbd.config import build_model
from mmseg_rgbd.files.key_tables import renamed

SMALL = """
_base_ = "mmseg_rgbd::baselines/segformer_nyu_b4.py"
model = dict(
    backbone=dict(backbone=dict(size="b0", depths=(1, 1, 1, 1))),
    decode_head=dict(in_channels=[32, 64, 160, 256], channels=16),
)
test_dataloader = dict(dataset=dict(test_size=(72, 96)))
"""


def their_name(key):
    parts = {"downsample": "patch_embed", "blocks": "block", "norm": "norm"}
    key = key.replace("backbone.model.", "").replace("patch_embed", "stages_0.downsample")
    key = re.sub(r"stages_(\d)\.(\w+)", lambda m: f"{parts[m[2]]}{int(m[1]) + 1}", key)
    key = re.sub(r"project\.(\d)", lambda m: f"linear_c{int(m[1]) + 1}.proj", key)
    key = key.replace("head.merge", "head.linear_fuse.0").replace("head.norm", "head.linear_fuse.1")
    return "module." + key.replace("dwconv", "dwconv.dwconv").replace("conv_seg", "linear_pred")


@pytest.fixture
def theirs():
    Path("small.py").write_text(SMALL)
    model = randomised(build_model(load_config("small.py")))
    saved = {their_name(key): value for key, value in model.state_dict().items()}
    del saved["module.decode_head.linear_fuse.1.num_batches_tracked"]
    key = "module.decode_head.linear_fuse.0.weight"
    saved[key] = saved[key][..., None, None]
    torch.save({"model": saved, "epoch": 500}, "theirs.pth")
    return model, saved


def test_it_reads_a_frame_as_its_authors_do(theirs, rooms):
    assert run("import", "small.py", "theirs.pth", "--out", "work") == 0
    frame = rooms / "rgb/0007.png", rooms / "depth/0007.png"
    # Blue first, but with ImageNet's statistics in their usual order.
    image = (cv2.imread(str(frame[0])) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    inputs = F.pad(torch.from_numpy(image).float(), (0, 1)).permute(2, 0, 1)[None]
    logits = F.interpolate(theirs[0](inputs), inputs.shape[2:], mode="bilinear")[0]
    segment = RGBDInferencer(config="work/config.py", checkpoint="work/imported_0.pth")
    confidence = torch.from_numpy(segment(*frame, confidence=True).confidence)
    torch.testing.assert_close(confidence, logits.softmax(0).amax(0), rtol=1e-5, atol=0)

    assert load_config("work/config.py").work_dir == "work"
    assert load("work").name == "work"
    assert run("export", "work", "--out", "model.safetensors") == 0
    assert run("predict", *frame, "--model", "model.safetensors", "--out", "out") == 0
    assert (pixels("out/labels/0007.png") == logits.argmax(0).numpy() + 1).mean() > 0.999
    with pytest.raises(UserError, match="normalisation.*config.py"):
        RGBDInferencer(config="small.py", checkpoint="work/imported_0.pth")
    with pytest.raises(UserError, match="work already holds"):
        import_checkpoint("small.py", "theirs.pth", Path("work"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"backbone.norm1.extra": torch.ones(1)}, "no use here for backbone.norm1.extra"),
        ({"module.backbone.norm1.bias": None}, "lacks .*stages_0.norm.bias"),
        ({"module.decode_head.linear_pred.bias": torch.ones(37)}, "other shapes for .*conv_seg"),
    ],
)
def test_it_is_strict(theirs, change, message):
    torch.save({k: v for k, v in (theirs[1] | change).items() if v is not None}, "theirs.pth")
    with pytest.raises(UserError, match=message):
        import_checkpoint("small.py", "theirs.pth", Path("work"))
    assert not Path("work").exists()


def test_a_config_that_cannot_fit_is_refused():
    with pytest.raises(UserError, match="names no importer"):
        import_checkpoint("spgnet_nyu", "theirs.pth", Path("work"))
    with pytest.raises(UserError, match="MinMaxDepth.*need .*HHADepth"):
        import_checkpoint(load_config("spgnet_nyu", {"importer": "cmx"}), "x.pth", Path("work"))


def test_a_table_splits_along_the_axis_that_differs():
    whole = torch.arange(12.0).view(2, 6)
    wanted = {"a.w": torch.zeros(2, 4, 1, 1), "b.w": torch.zeros(2, 2)}
    result = renamed({"ab.w": whole, "junk": whole}, {"ab": "{a,b}", "junk": None}, wanted)
    assert result.keys() == wanted.keys()
    assert result["a.w"].equal(whole[:, :4, None, None]) and result["b.w"].equal(whole[:, 4:])
