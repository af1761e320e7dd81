from pathlib import Path
from runpy import run_path

import pytest
import torch
from helpers import REPOSITORY
from mmengine.config import Config
from mmengine.structures import PixelData
from mmseg.registry import DATASETS, MODELS
from mmseg.structures import SegDataSample

from mmseg_rgbd import UserError, load_config
from mmseg_rgbd.apis.train import drop_pretrained
from mmseg_rgbd.engine.compatibility import input_settings

CONFIGS = sorted(p for p in (REPOSITORY / "configs").rglob("*.py") if "_base_" not in p.parts)


@pytest.mark.slow
@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_every_config_trains_every_parameter_and_predicts(path):
    cfg = Config.fromfile(path)  # As stock tools load it.
    assert input_settings(cfg)["depth_encoding"]
    drop_pretrained(cfg)
    model = MODELS.build(cfg.model)
    for loader in cfg.train_dataloader, cfg.val_dataloader, cfg.test_dataloader:
        dataset = DATASETS.build({**loader.dataset, "lazy_init": True})
        assert len(dataset.metainfo["classes"]) == model.decode_head.num_classes
    DATASETS.build({**loader.dataset, "pipeline": cfg.tta_pipeline, "lazy_init": True})

    inputs, labels = torch.randn(2, 4, 45, 67), torch.randint(7, (2, 1, 45, 67))
    samples = [SegDataSample(gt_sem_seg=PixelData(data=label)) for label in labels]
    model.parse_losses(model(inputs, samples, mode="loss"))[0].backward()
    learnt = [p for p in model.parameters() if p.requires_grad]
    assert all(p.grad is not None and p.grad.isfinite().all() for p in learnt)
    assert model.eval()(inputs[:1], mode="predict")[0].pred_sem_seg.shape == (45, 67)


def test_spgnet_nyu_is_section_3_7():
    cfg = load_config("spgnet_nyu")
    backbone, train = cfg.model.backbone, cfg.train_dataloader
    assert (backbone.rgb.name, backbone.depth.name) == ("pvt_v2_b2.in1k", "resnet34.a1_in1k")
    assert backbone.rgb.pretrained is backbone.depth.pretrained is True
    assert cfg.optim_wrapper.optimizer == {"type": "AdamW", "lr": 6e-5, "weight_decay": 0.01}
    assert (cfg.train_cfg.max_epochs, train.batch_size, train.drop_last) == (100, 2, True)
    assert (train.dataset.split, cfg.test_dataloader.dataset.split) == ("train", "test")
    assert train.dataset.pipeline[3:-1] == [
        {"type": "RandomScale", "factors": [0.5, 0.75, 1.0, 1.25, 1.5, 1.75]},
        {"type": "RandomFlip", "prob": 0.5},
        {"type": "RandomCrop", "crop_size": (480, 640)},
    ]
    assert cfg.model.data_preprocessor.size == (480, 640)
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
    for path, text in run_path(REPOSITORY / "scripts/write_zoo.py")["zoo_files"]().items():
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
