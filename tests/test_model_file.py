import json
from pathlib import Path

import pytest
import torch
from helpers import assert_identical, cut_off, load, pixels, randomised, run
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from mmseg_rgbd import RGBDInferencer, UserError, load_config
from mmseg_rgbd.apis.export import export_model_file
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.config import build_model
from mmseg_rgbd.datasets.named_settings import spelled_out
from mmseg_rgbd.inference.trained import TrainedModel
from mmseg_rgbd.models.backbones.timm_model import TimmModel

FILE = Path("model.safetensors")


@pytest.fixture
def exported(checkpoint):
    assert run("export", checkpoint.parent, "--out", FILE) == 0


def edit(change):
    with safe_open(FILE, "pt") as content:
        metadata = json.loads(content.metadata()["mmseg_rgbd"])
    change(metadata)
    save_file(load_file(FILE), "edited.safetensors", {"mmseg_rgbd": json.dumps(metadata)})
    return "edited.safetensors"


def test_commands_give_what_the_checkpoint_gives(exported, tiny, checkpoint, rooms):
    frame = rooms / "rgb/0007.png", rooms / "depth/0007.png"
    assert run("predict", *frame, "--out", "out", "--model", FILE) == 0
    expected = RGBDInferencer(config=tiny, checkpoint=checkpoint)(*frame).labels
    assert (pixels("out/labels/0007.png") == expected).all()
    both = [tiny, checkpoint, "--model", FILE, "--data-root", rooms, "--json", "r.json"]
    assert run("robustness", *both) == 0
    scores = [row["Kappa"] for row in json.loads(Path("r.json").read_text())]
    assert scores[:15] == scores[15:]
    assert str(rooms.parent).encode() not in FILE.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["spgnet_sun", "ddnet_nyu_resnet_vgg", "pspnet_scannet"])
def test_every_family_comes_back_the_same(name):
    cfg = load_config(name)
    before = TrainedModel(cfg, randomised(build_model(cfg)), name, device="cpu")
    export_model_file(before, FILE)
    after, inputs = load(FILE, device="cpu"), torch.randn(1, 4, 45, 67)
    FILE.unlink()
    assert after.model(inputs).equal(before.model(inputs))
    assert (after.classes, repr(after.prepare).count("Resize")) == (before.classes, 1)
    then, now = (spelled_out(c.test_dataloader.dataset).pipeline for c in (cfg, after.cfg))
    assert now == then


@pytest.mark.parametrize("from_the_hub", [True, False])
def test_a_frozen_encoder_is_left_out_only_if_the_hub_has_it(
    tiny_guided, monkeypatch, from_the_hub
):
    cfg = load_config(tiny_guided, {"model.backbone.rgb.pretrained": True})
    Path("hub").mkdir()
    torch.manual_seed(1)  # Not the run's seed, which would draw the same weights.
    for name in "hub/model.safetensors", "other.safetensors":
        save_file(build_model(cfg).backbone.rgb.model.state_dict(), name)
    stock = TimmModel._pretrained_model

    def from_our_hub(self, source, fix, revision=None):
        return stock(self, "hub/model.safetensors" if source is True else source, fix)

    monkeypatch.setattr(TimmModel, "_pretrained_model", from_our_hub)
    before = load(cfg, train(cfg, epochs=1, pretrained=from_the_hub), device="cpu")
    export_model_file(before, FILE)
    assert any(key.startswith("backbone.rgb.") for key in load_file(FILE)) != from_the_hub
    inputs = torch.randn(1, 9, 48, 64)
    for encoder in None, "hub":
        after = load(FILE, encoder=encoder, device="cpu")
        assert after.model(inputs).equal(before.model(inputs))
    if from_the_hub:
        with pytest.raises(UserError, match="other weights"):
            load(FILE, encoder="other.safetensors")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda about: about.update(format=2), "newer"),
        (lambda about: about.pop("classes"), "not a whole model file"),
        (lambda about: about["model"]["neck"].update(type="pathlib.Path"), "plain names"),
        (lambda about: about["model"]["backbone"]["rgb"].update(name="local-dir:x"), "no path"),
        (lambda about: about["model"]["neck"].update(correct=None), "does not fit"),
    ],
)
def test_a_changed_file_is_refused(exported, change, words):
    with pytest.raises(UserError, match=words):
        RGBDInferencer(model=edit(change))


def test_an_option_that_would_read_a_file_never_reaches_its_class(exported):
    path = edit(lambda about: about["model"]["backbone"]["rgb"].update(checkpoint_path="gone.pth"))
    assert "checkpoint_path" not in load(path).cfg.model.backbone.rgb


def test_other_files_are_named(exported, checkpoint):
    save_file({"weight": torch.ones(1)}, "plain.safetensors")
    cut_off(FILE)
    for path in FILE, "plain.safetensors", checkpoint, "gone.safetensors":
        with pytest.raises(UserError, match=f"{Path(path).name}.*model file"):
            RGBDInferencer(model=path)


def test_a_model_file_keeps_its_encoders_revision_and_asks_the_hub_nothing(
    tiny_guided, monkeypatch
):
    cfg = load_config(tiny_guided, {"model.backbone.rgb.pretrained": True})
    cfg.model.backbone.rgb.name = "vit_small_patch14_dinov2.lvd142m"
    cached = Path("hub/models--timm--vit_small_patch14_dinov2.lvd142m")

    def upload(revision):
        (folder := cached / "snapshots" / revision).mkdir(parents=True)
        save_file(build_model(cfg).backbone.rgb.model.state_dict(), folder / "model.safetensors")
        (cached / "refs").mkdir(exist_ok=True), (cached / "refs/main").write_text(revision)

    monkeypatch.setattr("timm.models._hub.hf_hub_download", lambda *_, **__: pytest.fail("Asked."))
    upload("a" * 40)
    before = load(train(cfg, epochs=1).parent, device="cpu")
    export_model_file(before, FILE)
    upload("b" * 40)
    assert not any(key.startswith("backbone.rgb.") for key in load_file(FILE))
    assert_identical(load(FILE, device="cpu").model.state_dict(), before.model.state_dict())
