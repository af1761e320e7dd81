import json
from pathlib import Path

import pytest
import torch
from helpers import run
from mmengine.analysis import FlopAnalyzer
from torch import nn

from mmseg_rgbd import load_config
from mmseg_rgbd.apis.profile import profile
from mmseg_rgbd.config import build_model
from mmseg_rgbd.evaluation.costs import WHOLE, count_multiply_adds, peak_memory
from mmseg_rgbd.layers.attention import PooledCrossAttention
from mmseg_rgbd.reporting.report import Report

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


class Segmentor(nn.Module):
    def __init__(self, backbone, decode_head):
        super().__init__()
        self.backbone, self.decode_head = backbone, decode_head

    def encode_decode(self, inputs, metas):
        return self.decode_head.forward(*[self.backbone(inputs)] * 2)


class Product(nn.Module):
    def forward(self, first, second):
        return first * second


def test_attention_is_counted():
    attention = PooledCrossAttention(8, num_heads=2, head_dim=16, pool_ratio=2)
    counts = count_multiply_adds(Segmentor(nn.Conv2d(4, 8, 1), attention), torch.ones(1, 4, 6, 10))
    queries, keys = 60, 15
    expected = 2 * (queries + keys) * 8 * 32 + 2 * queries * keys * 32
    assert counts == {"backbone": 60 * 4 * 8, "decode_head": expected, WHOLE: 60 * 32 + expected}


def test_convolutions_are_counted_as_mmengine_counts_them():
    model, inputs = build_model(load_config("fcn_nyu")), torch.randn(1, 4, 32, 64)
    theirs = FlopAnalyzer(model, (inputs,)).by_operator()["conv"]
    assert count_multiply_adds(model, inputs)[WHOLE] == theirs


def test_spgnet_is_the_literal_models_count_less_our_two_identities():
    with torch.device("meta"):
        model, inputs = build_model(load_config("spgnet_nyu")), torch.empty(1, 4, 480, 640)
    scales = [(19200, 64), (4800, 128), (1200, 320), (300, 512)]
    gates = sum(2 * 9 * pixels * width * width // 2 for pixels, width in scales)
    decoder = sum((19200 - pixels) * width * 128 for pixels, width in scales)
    literal = count_multiply_adds(model, inputs)[WHOLE] + gates + decoder
    assert literal == pytest.approx(102.8e9, abs=0.05e9)


@pytest.mark.parametrize("device", DEVICES)
def test_peak_memory_is_what_is_alive_at_once(device):
    inputs = torch.ones(1, 4, 256, 256, device=device)
    peaks = peak_memory(
        Segmentor(nn.Sequential(nn.ReLU(), nn.ReLU(), nn.Tanh()), Product()), inputs
    )
    # The input, and one operation's operand and result.
    assert peaks == pytest.approx(dict.fromkeys(peaks, 3 * inputs.nbytes), rel=1e-3)
    assert set(peaks) == {WHOLE, "backbone", "decode_head"}


def test_the_command_needs_no_data_and_its_modules_add_up(tiny, checkpoint):
    options = ["--size", 45, 67, "--passes", 1, "--warmup", 0, "--json", "profile.json"]
    assert run("profile", tiny, "fourth_channel_nyu", *options) == 0
    rows = json.loads(Path("profile.json").read_text())
    for row in rows:
        for key in "parameters", "multiply_adds":
            assert sum(part[key] for part in row["modules"].values()) == row[key]
            assert row["modules"]["other"][key] == 0
        assert row["fps"] == 1000 / row["latency_ms"] and len(row["run_latencies_ms"]) == 3
        assert row["peak_memory_mb"] > 4e-6 * row["parameters"]
    assert list(rows[1]["modules"]) == ["backbone", "decode_head", "other"]

    report = Report([checkpoint.parent, "profile.json"])
    (table,) = (block for block in report.blocks if block.title == "Size and speed")
    assert table.rows[0][-1].value == report.as_json()[0]["mIoU"] and table.rows[1][-1] is None


def test_a_huge_size_is_refused(tiny):
    with pytest.raises(ValueError, match="Lower --size"):
        profile([tiny], size=(48000, 64000))
