import re
from importlib import import_module
from pathlib import Path
from runpy import run_path

import pytest
import torch
import yaml
from helpers import REPOSITORY, randomised
from mmengine.config import Config
from mmengine.structures import PixelData
from mmseg.registry import DATASETS, MODELS
from mmseg.structures import SegDataSample

from mmseg_rgbd import UserError, load_config, optimize_for_inference
from mmseg_rgbd.apis.profile import example_input
from mmseg_rgbd.checkpoints.record import input_settings
from mmseg_rgbd.datasets.named_settings import spelled_out
from mmseg_rgbd.engine.defaults import with_defaults
from mmseg_rgbd.engine.edits import drop_pretrained, use_tta
from mmseg_rgbd.files.settings import nested_dicts

CONFIGS = sorted(p for p in (REPOSITORY / "configs").rglob("*.py") if "_base_" not in p.parts)


def design(path):
    """Configs with one design run the same code."""
    text = repr(Config.fromfile(path).model.to_dict())
    values = r"num_classes|\w+_(weight|mean|std|rate)|pretrained|size|depths"
    return re.sub(rf"'({values})': (\[.*?\]|\(.*?\)|[^,}}]*)", "", text)


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_every_configs_heads_and_pipelines_fit_its_data(path):
    cfg = Config.fromfile(path)  # As stock tools load it.
    assert input_settings(cfg)["depth_encoding"]
    heads = [part["num_classes"] for part in nested_dicts(cfg.model) if "num_classes" in part]
    for loader in cfg.train_dataloader, cfg.val_dataloader, cfg.test_dataloader:
        dataset = DATASETS.build({**loader.dataset, "lazy_init": True})
        assert {len(dataset.metainfo["classes"])} == set(heads)
    encoding = input_settings(cfg)
    use_tta(cfg)
    DATASETS.build({**cfg.test_dataloader.dataset, "lazy_init": True})
    assert input_settings(cfg) == encoding


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", {design(path): path for path in CONFIGS[::-1]}.values(), ids=lambda path: path.stem
)
def test_every_design_trains_every_parameter_and_predicts_the_same_when_optimised(path):
    cfg = Config.fromfile(path)
    drop_pretrained(cfg)
    for part in nested_dicts(cfg.model):  # The same kinds of block, but fewer.
        if part.get("type") in ("MiT", "DFormerv2"):
            part["depths"] = (1, 1, 2, 1)
        elif part.get("type") == "DilatedResNet":
            part["layers"] = (1, 1, 1, 3)
    model = randomised(MODELS.build(cfg.model))
    model.teacher = lambda x: ([m.detach() for m in model.backbone(x)], torch.randn(2, 40, 4, 4))

    inputs = torch.randn(2, *example_input(cfg, (45, 67)).shape[1:])
    labels = torch.randint(7, (2, 1, 45, 67))
    samples = [SegDataSample(gt_sem_seg=PixelData(data=label)) for label in labels]
    model.parse_losses(model(inputs, samples, mode="loss"))[0].backward()
    learnt = [p for p in model.parameters() if p.requires_grad]
    assert all(p.grad is not None and p.grad.isfinite().all() for p in learnt)
    with torch.no_grad():
        (plain,) = model.eval()(inputs[:1], mode="predict")
        (fast,) = optimize_for_inference(model, inplace=True)(inputs[:1], mode="predict")
    assert plain.pred_sem_seg.shape == (45, 67)
    expected = plain.seg_logits.data
    assert (fast.seg_logits.data - expected).abs().max() < 1e-4 * (expected.max() - expected.min())


def test_spgnet_nyu_is_section_3_7():
    cfg = load_config("spgnet_nyu")
    backbone, train = cfg.model.backbone, cfg.train_dataloader
    assert (backbone.rgb.name, backbone.depth.name) == ("pvt_v2_b2.in1k", "resnet34.a1_in1k")
    assert backbone.rgb.pretrained is backbone.depth.pretrained is True
    assert cfg.optim_wrapper.optimizer == {"type": "AdamW", "lr": 6e-5, "weight_decay": 0.01}
    assert (cfg.train_cfg.max_epochs, train.batch_size, train.drop_last) == (100, 2, True)
    assert (train.dataset.split, cfg.test_dataloader.dataset.split) == ("train", "test")
    assert spelled_out(train.dataset).pipeline[3:-1] == [
        {"type": "RandomScale", "factors": [0.5, 0.75, 1.0, 1.25, 1.5, 1.75]},
        {"type": "RandomFlip", "prob": 0.5},
        {"type": "RandomCrop", "crop_size": (480, 640)},
    ]
    assert with_defaults(cfg).model.data_preprocessor.size == (480, 640)
    assert cfg.test_evaluator.absent_classes == "zero" and "auxiliary_head" not in cfg.model
    assert cfg.train_cfg.val_interval == 100 and "save_best" not in cfg.default_hooks.checkpoint


@pytest.mark.parametrize("path", [p for p in CONFIGS if p.stem.endswith("_val")], ids=str)
def test_configs_for_choosing_never_read_the_test_split(path):
    cfg = load_config(path)
    splits = [cfg[f"{stage}_dataloader"].dataset.split for stage in ("train", "val", "test")]
    assert splits == ["fit", "val", "val"]


def test_names_are_unique_as_mim_searches_by_them():
    names = [path.name for path in CONFIGS]
    bases = {path.name for path in (REPOSITORY / "configs/_base_").rglob("*.py")}
    assert len(set(names)) == len(names) and not bases & set(names)


@pytest.mark.slow
def test_the_model_zoo_is_up_to_date():
    listed = yaml.safe_load((REPOSITORY / "model-index.yml").read_text())["Models"]
    # Measuring them all takes minutes.
    again = "spgnet_nyu", "ddnet_nyu", "guided_nyu_small", "asymformer_nyu", "sgacnet_nyu"
    known = {entry["Name"]: entry["Metadata"] for entry in listed if entry["Name"] not in again}
    for path, text in run_path(REPOSITORY / "scripts/write_zoo.py")["zoo_files"](known).items():
        assert path.read_text(encoding="utf-8") == text, "Run `make zoo`."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "no such config"),
        ("model = dict(", "Cannot load the config"),
        ("_base_ = 'mmseg_rgbd::gone.py'", "gone.py"),
        ("epochs = 3", "defines no model"),
    ],
)
def test_a_bad_config_is_named(text, message):
    path = Path("mine/spgnet_nyu.py")
    if text:
        path.parent.mkdir()
        path.write_text(text)
    with pytest.raises(UserError, match=message):
        load_config(path)


@pytest.mark.parametrize(
    ("package", "name", "stranger"),
    [("models", "CCM", "LoadRGBD"), ("models.fusion", "DEF", "SPGNetHead")]
    + [("datasets", "NYUv2Dataset", "CCM"), ("evaluation", "ConfusionMetric", "CCM")],
)
def test_a_sub_package_exports_its_registered_classes(package, name, stranger):
    module = import_module(f"mmseg_rgbd.{package}")
    assert getattr(module, name) is getattr(import_module("mmseg_rgbd"), name)
    assert name in module.__all__ and not hasattr(module, stranger)


def test_a_base_named_with_two_colons_still_loads():
    Path("old.py").write_text('_base_ = "mmseg_rgbd::spgnet_nyu.py"')
    assert load_config("old.py").model == load_config("spgnet_nyu").model
