"""The trained models in the package. Running them needs the model hub: see test_real_data.py."""

from pathlib import Path

import pytest
import torch
from helpers import run

from mmseg_rgbd import NYUv2Dataset, RGBDInferencer, UserError, load_config
from mmseg_rgbd.checkpoints.model_file import read_model_file
from mmseg_rgbd.checkpoints.resolver import SHIPPED, ModelSource
from mmseg_rgbd.config import build_model
from mmseg_rgbd.datasets.named_settings import spelled_out
from mmseg_rgbd.models.backbones.timm_model import TimmModel


@pytest.mark.parametrize("name", SHIPPED)
def test_each_is_the_whole_head_of_its_config_trained_to_the_end_on_the_training_split(name):
    about, weights = read_model_file(ModelSource(name))
    cfg = load_config(name.replace("nyuv2-", "guided_nyu_"))
    with torch.device("meta"):
        model = build_model(cfg)
    frozen = {f"backbone.rgb.{key}" for key in model.backbone.rgb.frozen_weights()}
    head = {key: tensor.shape for key, tensor in model.state_dict().items() if key not in frozen}
    assert {key: tensor.shape for key, tensor in weights.items()} == head
    assert sum(tensor.nbytes for tensor in weights.values()) < 15e6
    assert about.classes == list(NYUv2Dataset.METAINFO["classes"])
    assert about.dataset["pipeline"] == spelled_out(cfg.test_dataloader.dataset).pipeline
    run_record = about.provenance
    assert (run_record["frames"]["split"], run_record["frames"]["count"]) == ("train", 795)
    assert run_record["iteration"] == cfg.train_cfg.max_epochs * (795 // 4)


def test_the_small_one_is_the_default_and_refuses_another_encoder(monkeypatch):
    monkeypatch.setattr(TimmModel, "load_pretrained", lambda *_: None)
    with pytest.raises(UserError, match=r"other weights for vit_small.* than nyuv2-small"):
        RGBDInferencer()


def test_a_mistyped_name_lists_the_right_ones(rooms, capsys):
    frame = rooms / "rgb/0007.png", rooms / "depth/0007.png"
    assert run("predict", *frame, "--out", "out", "--model", "nyuv2_small") == 1
    assert "nyuv2-small, nyuv2-base" in capsys.readouterr().err and not Path("out").exists()
