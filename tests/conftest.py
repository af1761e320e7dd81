import gc
import os
import shutil

import pytest
import torch
from helpers import write_rooms
from mmengine.registry import DefaultScope

import mmseg_rgbd
from mmseg_rgbd.apis.train import train

# Bit-identical results need one thread count, here and in the processes that tests start.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)
# The workers build hundreds of models. glibc then reuses their memory, and does not map it anew.
os.environ.update(MALLOC_MMAP_THRESHOLD_=str(2**30), MALLOC_TRIM_THRESHOLD_=str(2**31))
gc.set_threshold(50_000)

TINY = """
_base_ = __import__("mmseg_rgbd").config_path("spgnet_rooms")
# Two scales run all the code that four do, with half the tensors to build, save and load.
widths, backbone = [16, 32], dict(out_indices=[1, 3])
two = dict(num_heads=[2, 4], pool_ratio=[4, 2])
model = dict(
    backbone=dict(rgb=backbone, depth=backbone),
    neck=dict(rgb_channels=widths, depth_channels=widths, correct=two, fuse=two),
    decode_head=dict(in_channels=widths, dropout_ratio=0.1),
)
train_dataloader = dict(batch_size=2, dataset=dict(data_root={root!r}))
val_dataloader = dict(dataset=dict(data_root={root!r}))
test_dataloader = dict(dataset=dict(data_root={root!r}))
train_cfg = dict(max_epochs=3, val_interval=3)
"""

TINY_GUIDED = """
_base_ = __import__("mmseg_rgbd").config_path("guided_nyu_small")
vit = dict(name="vit_tiny_patch16_224", pretrained=False, blocks=[1, 3], depth=3, embed_dim=24)
model = dict(
    backbone=dict(rgb=vit, channels=16, guide_channels=4),
    decode_head=dict(in_channels=[4, 16, 9], num_classes=7, num_heads=2),
)
rooms = dict(type="RoomsDataset", data_root={root!r}, split="test", test_size=(72, 96))
train_dataloader = dict(batch_size=2, dataset=dict(rooms, split="train"))
val_dataloader = dict(dataset=rooms)
test_dataloader = dict(dataset=rooms)
train_cfg = dict(max_epochs=3, val_interval=3)
"""


def pytest_configure(config):
    # A GPU's results differ from run to run, and most tests compare bits.
    if config.option.markexpr != "gpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


def pytest_collection_finish():
    mmseg_rgbd.register_all_modules(init_default_scope=False)
    gc.freeze()


@pytest.fixture(autouse=True)
def _isolated(request, tmp_path, monkeypatch):
    """Each test starts in an empty folder, in mmseg's scope, seeded, and without the model hub."""
    monkeypatch.chdir(tmp_path)
    if not request.node.get_closest_marker("real_data"):
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    mmseg_rgbd.register_all_modules(init_default_scope=False)
    DefaultScope._instance_dict.clear()
    DefaultScope.get_instance("mmseg", scope_name="mmseg")
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def rooms(tmp_path_factory):
    """Six training and five test frames, which no test may change."""
    root = tmp_path_factory.mktemp("data") / "rooms"
    write_rooms(root, {"train": 6, "test": 5})
    return root


@pytest.fixture
def own_rooms(rooms, tmp_path):
    return shutil.copytree(rooms, tmp_path / "own rooms")


@pytest.fixture(scope="session")
def tiny(rooms, tmp_path_factory):
    """A user's config, outside the checkout, that trains for three epochs of three steps."""
    path = tmp_path_factory.mktemp("configs") / "tiny.py"
    path.write_text(TINY.format(root=str(rooms)))
    return path


@pytest.fixture(scope="session")
def tiny_guided(rooms, tmp_path_factory):
    """The same with a frozen vision transformer."""
    path = tmp_path_factory.mktemp("configs") / "tiny_guided.py"
    path.write_text(TINY_GUIDED.format(root=str(rooms)))
    return path


@pytest.fixture(scope="session")
def checkpoint(tiny, tmp_path_factory):
    """The last checkpoint of an unbroken run of `tiny`."""
    return train(tiny, work_dir=tmp_path_factory.mktemp("run"))
