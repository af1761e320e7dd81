import os
from pathlib import Path

import pytest
import torch
from helpers import as_a_test, cut_off, weights
from mmengine.runner import Runner

from mmseg_rgbd import RGBDInferencer, UserError, load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.train import train

ENCODINGS = {"dataset.depth_encoding.type": "MetricDepth"}
FEWER_CLASSES = {
    "model.decode_head.num_classes": 3,
    **{
        f"{stage}_dataloader.dataset.metainfo": {"classes": ["wall", "floor", "crate"]}
        for stage in ("train", "val", "test")
    },
}


@pytest.fixture(params=["test", "predict"])
def load(request):
    if request.param == "test":
        return evaluate
    return lambda config, checkpoint: RGBDInferencer(config=config, checkpoint=checkpoint)


def edited(checkpoint, edit):
    content = torch.load(checkpoint, weights_only=True)
    edit(content)
    torch.save(content, "edited.pth")
    return Path("edited.pth")


def test_testing_repeats_the_last_validation_and_fetches_nothing(tiny, checkpoint):
    (validation,) = checkpoint.parent.glob("*/val_scores*.json")
    config = load_config(tiny, {"model.backbone.rgb.pretrained": True})
    assert evaluate(config, checkpoint) == as_a_test(validation)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model.neck.correct": None}, "has no use here for neck.correct"),
        ({"model.neck.fuse": {"_delete_": True, "type": "ConcatFusion"}}, "lacks neck.fuse"),
        ({"model.decode_head.channels": 16}, "other shapes for decode_head"),
        ({"model.neck.correct.pool_ratio": 2}, "attention .*'pool_ratio': 4.*'pool_ratio': 2"),
        (FEWER_CLASSES, r"other classes \('ceiling' in place of 'crate'\)"),
        (ENCODINGS, "depth_encoding .*MinMaxDepth.*MetricDepth"),
        ({"model.data_preprocessor.depth_std": [1.0]}, "normalisation"),
    ],
)
def test_a_checkpoint_of_another_config_is_refused(tiny, checkpoint, load, options, message):
    with pytest.raises(UserError, match=f"epoch_3.pth.*{message}.*config.py"):
        load(load_config(tiny, options), checkpoint)


def test_a_missing_damaged_or_newer_file_is_named(tiny, checkpoint, load):
    with pytest.raises(UserError, match="gone.pth: no such checkpoint"):
        load(tiny, "gone.pth")
    newer = edited(checkpoint, lambda content: content["meta"]["mmseg_rgbd"].update(format=2))
    with pytest.raises(UserError, match="edited.pth was written by a newer"):
        load(tiny, newer)
    cut_off(newer)
    with pytest.raises(UserError, match="Cannot read edited.pth.*cut off"):
        load(tiny, newer)


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_a_pickled_call_is_not_made(tiny, checkpoint, load):
    path = edited(checkpoint, lambda content: content["meta"].update(extra=MakesAFolder()))
    with pytest.raises(UserError, match="could run code"):
        load(tiny, path)
    assert not Path("ran").exists()


def test_an_embedded_config_is_not_run(tiny, checkpoint, load):
    code = "import os; os.mkdir('ran')"
    path = edited(checkpoint, lambda content: content["meta"].update(cfg=code, config=code))
    load(tiny, path)
    Path("run").mkdir(), path.rename("run/epoch_3.pth")
    train(tiny, work_dir="run", resume=True)
    assert not Path("ran").exists()


def test_bare_weights_and_the_stock_runners_checkpoints_load(tiny, checkpoint):
    torch.save(weights(checkpoint), "bare.pth")
    assert evaluate(tiny, "bare.pth") == evaluate(tiny, checkpoint) | {"run": None}

    stock = Runner.from_cfg(load_config(tiny, {"work_dir": "stock", "train_cfg.max_epochs": 1}))
    stock.train()
    scores = stock.val()
    tested = evaluate(tiny, "stock/epoch_1.pth")
    assert {name: tested[name] for name in scores} == pytest.approx(scores)


def test_fine_tuning_on_other_classes_keeps_all_but_the_classifier(tiny, checkpoint):
    options = {**FEWER_CLASSES, "load_from": str(checkpoint), "optim_wrapper.optimizer.lr": 0}
    tuned = weights(train(load_config(tiny, options), work_dir="run", epochs=1, resume=True))
    assert len(tuned["decode_head.conv_seg.weight"]) == 3
    key = "decode_head.refine.conv.weight"
    assert tuned[key].equal(weights(checkpoint)[key])
