"""Run these alone: pytest -m gpu."""

import pytest
import torch
from helpers import weights

from mmseg_rgbd import RGBDInferencer, load_config
from mmseg_rgbd.apis.evaluate import evaluate
from mmseg_rgbd.apis.train import train

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("amp", [False, True])
def test_what_a_gpu_learns_a_cpu_predicts(tiny, rooms, amp):
    config = load_config(tiny, {"default_hooks.checkpoint.interval": 30})
    last = train(config, epochs=30, amp=amp)
    assert evaluate(config, last)["OA"] > 70
    frame = rooms / "rgb/0007.png", rooms / "depth/0007.png"
    on_cpu, on_gpu = (
        RGBDInferencer(config=config, checkpoint=last, device=device)(*frame, confidence=True)
        for device in ("cpu", "cuda")
    )
    assert (on_cpu.labels == on_gpu.labels).mean() > 0.995
    assert abs(on_cpu.confidence - on_gpu.confidence).max() < 0.02


def test_a_head_with_known_classes_trains_in_half_precision(tiny_guided):
    config = load_config(tiny_guided, {"model.decode_head.known_classes": 5})
    learnt = weights(train(config, amp=True))
    assert learnt["decode_head.known.counts"].sum() > 100
    assert learnt["decode_head.conv_seg.weight"].any()
    assert all(torch.isfinite(tensor).all() for tensor in learnt.values())
