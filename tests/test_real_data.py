import os
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from helpers import assert_identical, load, pixels
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from sklearn.metrics import jaccard_score

from mmseg_rgbd import NYUv2Dataset, RGBDInferencer, TimmPyramid, load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.export import export_model_file
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.checkpoints.resolver import SHIPPED
from mmseg_rgbd.datasets.named_settings import spelled_out
from mmseg_rgbd.datasets.prepare.nyuv2 import TABLES

pytestmark = pytest.mark.real_data


@pytest.fixture(scope="module")
def root():
    return Path(os.environ["NYUV2_ROOT"])


def frames(root, split):
    dataset = NYUv2Dataset(data_root=root, split=split)
    return [dataset.get_data_info(index) for index in range(len(dataset))]


def stored(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


def test_the_validation_split_holds_every_class_and_no_neighbour_of_a_fitted_frame(root):
    train, test, fit, val = (
        {int(frame["frame_id"]) for frame in frames(root, split)}
        for split in ("train", "test", "fit", "val")
    )
    assert [len(split) for split in (train, test, fit, val)] == [795, 654, 666, 129]
    assert fit | val == train and not train & test
    assert not fit & {number + step for number in val for step in (-1, 1)}
    seen = [
        np.bincount(stored(f["seg_map_path"]).ravel(), minlength=41) for f in frames(root, "val")
    ]
    assert np.count_nonzero(seen, axis=0).min() >= 8


def test_the_papers_test_pipeline_gives_what_opencv_reads(root):
    pipeline = spelled_out(load_config("spgnet_nyu").test_dataloader.dataset).pipeline
    dataset = NYUv2Dataset(data_root=root, split="train", pipeline=pipeline)
    for index in range(0, len(dataset), 80):
        files, sample = dataset.get_data_info(index), dataset[index]
        inputs = sample["inputs"].permute(1, 2, 0).numpy()
        depth = cv2.normalize(
            stored(files["depth_path"]), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_32F
        )
        assert np.abs(inputs[..., :3] - stored(files["img_path"])).max() <= 2
        assert np.abs(255 * inputs[..., 3] - depth).max() < 0.501
        labels = sample["data_samples"].gt_sem_seg.data[0].numpy()
        assert np.array_equal(labels, stored(files["seg_map_path"]) - np.uint8(1))


def test_the_packaged_split_is_the_official_one(root):
    runs = [number for first, last in TABLES["test_runs"] for number in range(first, last + 1)]
    assert runs == [int(frame["frame_id"]) for frame in frames(root, "test")]


@pytest.mark.parametrize("name", ["resnet34.a1_in1k", "convnext_tiny.fb_in1k"])
def test_hub_weights_equal_the_published_file(name):
    backbone = TimmPyramid(name=name, pretrained=True)
    backbone.init_weights()
    published = load_file(hf_hub_download(f"timm/{name}", "model.safetensors"))
    published = {key.replace(".", "_"): tensor for key, tensor in published.items()}
    ours = {key.replace(".", "_"): tensor for key, tensor in backbone.model.state_dict().items()}
    assert_identical(ours, {key: published[key] for key in ours})


def test_a_narrow_model_fits_real_frames_and_predicts_what_it_scored(root):
    options = {
        "model.decode_head.num_classes": 40,
        "train_dataloader.batch_size": 2,
        "train_dataloader.dataset.pipeline.3.factors": [0.15],
        "train_dataloader.dataset.pipeline.4.prob": 0.0,
        "default_hooks.checkpoint.interval": 120,
    }
    two = {"type": "NYUv2Dataset", "data_root": str(root), "split": "train", "indices": [0, 400]}
    options |= {f"{stage}_dataloader.dataset": two for stage in ("val", "test")}
    config = load_config("spgnet_rooms", {"train_dataloader.dataset": two})
    config = load_config(config, options)
    last = train(config, epochs=120)
    report = evaluate(config, last)
    assert report["OA"] > 90

    segment, truth, predicted = RGBDInferencer(config=config, checkpoint=last), [], []
    for frame in frames(root, "train")[::400]:
        ids = stored(frame["seg_map_path"])
        truth.append(ids[ids > 0])
        predicted.append(segment(frame["img_path"], frame["depth_path"]).labels[ids > 0])
    pair = np.concatenate(truth), np.concatenate(predicted)
    expected = jaccard_score(*pair, labels=range(1, 41), average="macro", zero_division=0)
    assert report["mIoU"] == pytest.approx(100 * expected)
    assert torch.load(last, weights_only=True)["meta"]["dataset_meta"]["classes"][0] == "wall"


def test_the_guided_model_learns_from_the_hubs_encoder_and_exports_only_its_head(root):
    two = {"split": "train", "indices": [0, 400], "data_root": str(root)}
    options = {f"{stage}_dataloader.dataset": two for stage in ("train", "val", "test")}
    options |= {"train_dataloader.batch_size": 2, "default_hooks.checkpoint.interval": 30}
    config = load_config("guided_nyu_val", options)
    export_model_file(load(config, train(config, epochs=30)), path := Path("guided.safetensors"))
    assert path.stat().st_size < 6e6

    frame = frames(root, "train")[400]
    labels = RGBDInferencer(model=path)(frame["img_path"], frame["depth_path"]).labels
    truth = stored(frame["seg_map_path"])
    assert (labels == truth)[truth > 0].mean() > 0.9


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_model_labels_a_frame_at_any_size_and_without_depth(root, name):
    frame, segment = frames(root, "train")[400], RGBDInferencer(model=name)
    rgb, depth, truth = (pixels(frame[key]) for key in ("img_path", "depth_path", "seg_map_path"))
    for part, measured in (np.s_[:], 1), (np.s_[40:441:2, ::2], 0):
        labels = segment(rgb[part], depth[part] * measured).labels
        assert (labels == truth[part])[truth[part] > 0].mean() > 0.8
