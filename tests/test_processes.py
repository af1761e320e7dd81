import json
from pathlib import Path
from unittest.mock import ANY

import pytest
import torch
from helpers import as_a_test, assert_identical, python, run, weights

from mmseg_rgbd import UserError, load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.internals.torch_parts import cpu_has_bfloat16
from mmseg_rgbd.models.guided.known_classes import KnownClasses
from mmseg_rgbd.models.guided.standardise import Standardise

TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "2"]
COMMAND = [*TORCHRUN, "-m", "mmseg_rgbd"]


@pytest.mark.slow
def test_two_cpu_processes_train_resume_and_score_as_one_does(tiny, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    options = ["--work-dir", "run", "--cfg-options", "train_dataloader.batch_size=1"]
    python(*COMMAND, "train", tiny, *options)
    last = Path("run/epoch_3.pth").rename("unbroken.pth")
    assert torch.load(last, weights_only=True)["meta"]["iter"] == 9  # Three frames each an epoch.

    # Five frames over two processes: the sampler repeats one, which must not count twice.
    (validation,) = Path("run").glob("*/val_scores*.json")
    assert run("test", tiny, last, "--json", "one.json") == 0
    assert as_a_test(validation) | {"made_by": ANY} == json.loads(Path("one.json").read_text())

    python(*COMMAND, "train", tiny, "--resume", *options)
    assert_identical(weights("run/epoch_3.pth"), weights(last))
    assert not Path(".dist_test").exists()


def test_a_launcher_without_its_processes_is_explained(tiny):
    with pytest.raises(UserError, match="torchrun"):
        train(tiny, launcher="pytorch")


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_amp_on_a_cpu_without_bfloat16_is_explained(tiny, monkeypatch):
    monkeypatch.setattr("mmseg_rgbd.engine.edits.cpu_has_bfloat16", lambda: False)
    with pytest.raises(UserError, match="--amp needs a GPU"):
        train(tiny, amp=True)


@pytest.mark.skipif(
    not (torch.cuda.is_available() or cpu_has_bfloat16()), reason="needs a GPU or bfloat16"
)
def test_amp_changes_the_arithmetic_and_learns(tiny, checkpoint):
    name = "decode_head.conv_seg.weight"
    assert not weights(train(tiny, amp=True, work_dir="short"))[name].equal(
        weights(checkpoint)[name]
    )
    config = load_config(tiny, {"default_hooks.checkpoint.interval": 40})
    assert evaluate(config, train(config, amp=True, epochs=40))["OA"] > 70


@pytest.mark.gpu
@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")
def test_two_gpus_train_with_sync_batch_norm(tiny):
    python(*COMMAND, "train", tiny, "--amp", "--work-dir", "run")
    assert all(tensor.isfinite().all() for tensor in weights("run/epoch_3.pth").values())


def statistics(maps, labels):
    torch.manual_seed(0)
    standardise, known = Standardise(4), KnownClasses(4, known=5, new=3)
    standardise(maps), known.count(maps, labels)
    return {**standardise.state_dict(), **known.state_dict()}


def _gather(rank, maps, labels):
    torch.distributed.init_process_group("gloo", Path("group").absolute().as_uri(), None, 2, rank)
    torch.save(statistics(maps[rank], labels[rank]), f"{rank}.pth")
    torch.distributed.destroy_process_group()


def test_two_processes_gather_the_statistics_of_all_their_frames():
    maps = torch.randn(2, 3, 4, 5, 6) + torch.tensor([0, 5]).view(2, 1, 1, 1, 1)
    labels = torch.randint(3, (2, 3, 5, 6))
    torch.multiprocessing.start_processes(_gather, (maps, labels), 2, start_method="fork")
    for rank in range(2):
        found = torch.load(f"{rank}.pth")
        torch.testing.assert_close(found, statistics(maps.flatten(0, 1), labels.flatten(0, 1)))
