"""Measurements that write.py takes of a release, and that the tests take again of today's code."""

import json
import zlib
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
import torch.nn.functional as F
from mmengine.registry import DefaultScope
from mmseg.registry import DATASETS, MODELS
from safetensors import safe_open

import mmseg_rgbd
from mmseg_rgbd import RGBDDataPreProcessor, RGBDInferencer, load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.datasets.room_generator import render_room
from mmseg_rgbd.engine.defaults import with_defaults

SHIPPED = "nyuv2-small", "nyuv2-base"
STAGES = "train", "val", "test"
FRAME = "rooms/rgb/0009.png", "rooms/depth/0009.png"
# Each config of `init`, by the folder that it was written for.
OWN_CONFIGS = {"kinect": "finetune_kinect.py", "thermal": "finetune_thermal.py"}
_SETTINGS = "model", "optim_wrapper", "param_scheduler", "train_cfg", "load_from", "custom_hooks"
_SETTINGS += "randomness", "val_evaluator", "test_evaluator"


def build(registry, settings):
    with DefaultScope.overwrite_default_scope("mmseg"):
        return registry.build(settings)


def thinned(maps, side=12):
    """About `side` rows and columns of each map."""
    rows, columns = (max(length // side, 1) | 1 for length in maps.shape[-2:])
    return np.asarray(maps)[..., rows // 2 :: rows, columns // 2 :: columns]


def segmentation(inferencer, frame=FRAME):
    result = inferencer(*frame, confidence=True)
    return {"labels": result.labels, "confidence": thinned(result.confidence, 32)}


def shipped_segmentation(name):
    rgb, millimetres, _ = render_room(1, (480, 640))
    return segmentation(RGBDInferencer(model=name), (rgb, millimetres))


def settings(config):
    """The model and the schedule that a config resolves to, as JSON would hold them."""
    cfg = with_defaults(load_config(config))  # This takes the padding size from the crop.
    found = {key: cfg.to_dict().get(key) for key in _SETTINGS}
    found["batch_size"] = cfg.train_dataloader.batch_size
    found["checkpoint_interval"] = cfg.default_hooks.checkpoint.interval
    return json.loads(json.dumps(found))


def own_config(folder, options=()):
    """`init` writes the folder's absolute path, which is another one now."""
    roots = {f"{stage}_dataloader.dataset.data_root": folder for stage in STAGES}
    return load_config(OWN_CONFIGS[folder], roots | dict(options))


def samples(dataset, draws=1):
    """Seeded draws of a data set's frames, in turn."""
    found = {}
    for draw in range(draws):
        np.random.seed(draw)
        sample = dataset[draw % len(dataset)]
        found[f"{draw}/shape"] = np.array(sample["inputs"].shape)
        found[f"{draw}/inputs"] = thinned(sample["inputs"])
        found[f"{draw}/label"] = thinned(sample["data_samples"].gt_sem_seg.data).astype(np.uint8)
    return found


def config_samples(cfg):
    found = {}
    for stage in STAGES:
        dataset = build(DATASETS, cfg[f"{stage}_dataloader"].dataset)
        drawn = samples(dataset, 4 if stage == "train" else 1)
        found |= {f"{stage}/{key}": value for key, value in drawn.items()}
    return found


def prepared_samples():
    """The prepared folder's frames, through a pipeline that changes nothing."""
    encode = {"type": "EncodeDepth", "encoding": {"type": "GeometryDepth"}}
    steps = [{"type": "LoadRGBD"}, encode, {"type": "LoadLabel"}, {"type": "PackRGBDInputs"}]
    found = {}
    for split in "train", "val":
        options = {"data_root": "scannet", "split": split, "pipeline": steps}
        dataset = build(DATASETS, {"type": "ScanNetDataset", **options})
        found |= {f"{split}/{key}": value for key, value in samples(dataset, len(dataset)).items()}
    return found


class _Seen(Exception):
    pass


def first_tta_input(folder):
    """What `test --tta` first hands to the model of an `init` config."""
    small = {"name": "vit_tiny_patch16_224", "blocks": [1], "depth": 1, "embed_dim": 12}
    cfg = own_config(folder, {"model.backbone.rgb": small})
    torch.save({"meta": {}, "state_dict": build(MODELS, cfg.model).state_dict()}, "untrained.pth")

    def stop(_, data, training=False):
        raise _Seen(data["inputs"][0])

    try:
        with patch.object(RGBDDataPreProcessor, "forward", stop):
            evaluate(cfg, "untrained.pth", work_dir=f"{folder}_tta", tta=True)
    except _Seen as seen:
        return {"shape": np.array(seen.args[0].shape), "inputs": thinned(seen.args[0])}
    raise AssertionError("The model was never called.")


def _hollow(settings):
    with torch.device("meta"):
        return MODELS.build(settings)


def _stand_ins(frozen):
    """Weights for the frozen transformer, which are all windows on one run of random numbers."""
    pool = np.random.RandomState(0).uniform(-0.05, 0.05, 2_500_000)
    pool, weights = torch.from_numpy(pool).float(), {}
    for key, place in frozen.items():
        start = 16 * (zlib.crc32(key.encode()) % 1000)
        weights[key] = pool[start : start + place.numel()].view(place.shape)
        if ("norm" in key and key.endswith("weight")) or key.endswith("gamma"):
            weights[key] = weights[key] + 1
    return weights


def _with_tuples(block):
    return tuple(block["tuple"]) if list(block) == ["tuple"] else block


def head_logits(name):
    """A shipped model's logits for a seeded input, with made-up frozen weights."""
    (path,) = Path(mmseg_rgbd.__file__).parent.rglob(f"{name}.safetensors")
    with safe_open(path, "pt") as file:
        described = json.loads(file.metadata()["mmseg_rgbd"], object_hook=_with_tuples)["model"]
        weights = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    described["backbone"]["rgb"] = {"type": _hollow, "settings": described["backbone"]["rgb"]}
    model = build(MODELS, described).eval()
    frozen = {key: p for key, p in model.named_parameters() if p.is_meta and not p.requires_grad}
    model.load_state_dict(_stand_ins(frozen) | weights, assign=True)

    # The maps are smooth, as pixels vote only for those that resemble them.
    coarse = torch.from_numpy(np.random.RandomState(1).uniform(size=(1, 9, 3, 4))).float()
    frame = F.interpolate(coarse, (112, 154), mode="bilinear")[0]
    frame[:3] *= 255
    with torch.no_grad():
        logits = model(model.data_preprocessor({"inputs": [frame]})["inputs"], mode="tensor")
    return {"shape": np.array(logits.shape), "logits": thinned(logits[0], 6)}
