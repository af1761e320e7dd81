"""SPGNet's inference and training, beside its literal equations in the stock segmentor."""

import sys
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.dataset import pseudo_collate
from mmengine.optim import build_optim_wrapper
from mmseg.models import CrossEntropyLoss, EncoderDecoder
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from timing import compare, require_close
from torch.profiler import profile

from mmseg_rgbd import SPGNetHead, load_config, optimize_for_inference
from mmseg_rgbd.config import build_dataset, build_model
from mmseg_rgbd.engine.optimizers import with_fused_step
from mmseg_rgbd.evaluation.costs import peak_memory
from mmseg_rgbd.inference.fast.segmentor import accelerate

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import literal_spgnet as paper
from helpers import randomised


class LiteralHead(SPGNetHead):
    forward = paper.decoder
    loss_by_feat = BaseDecodeHead.loss_by_feat


class Literal(EncoderDecoder):
    def extract_feat(self, inputs: torch.Tensor) -> Any:
        return paper.pyramid(self, inputs[:, :3], inputs[:, 3:])


def both_models(device: str) -> tuple[Any, Any]:
    torch.manual_seed(0)
    ours = randomised(build_model(load_config("spgnet_nyu"))).to(device)
    literal = deepcopy(ours)
    literal.__class__, literal.decode_head.__class__ = Literal, LiteralHead
    literal.decode_head.loss_decode = CrossEntropyLoss(avg_non_ignore=True)
    return literal, ours


@torch.no_grad()
def time_inference(root: str, size: tuple[int, int], device: str) -> None:
    is_gpu = device != "cpu"
    literal, ours = both_models(device)
    optimize_for_inference(ours, half=is_gpu, compile=is_gpu, inplace=True)
    frames = build_dataset(load_config("spgnet_nyu"), "test", data_root=root)
    inputs = [
        torch.nn.functional.interpolate(
            ours.data_preprocessor.normalise(frames[index]["inputs"].to(device))[None], size
        )
        for index in range(7)
    ]

    def work(model: Any) -> Any:
        return lambda i: model.encode_decode(inputs[i % 7], [{"img_shape": torch.Size(size)}])

    for index in range(50 if is_gpu else 1):  # The paper's protocol warms up for 50 passes.
        checked = require_close(work(ours)(index), work(literal)(index), 1e-2 if is_gpu else 1e-4)
    if not is_gpu:
        peaks = [peak_memory(model, inputs[0])["whole"] / 1e6 for model in (literal, ours)]
        checked += "; peak {:.0f} → {:.0f} MB".format(*peaks)
    title = f"SPGNet inference, {'GPU, float16' if is_gpu else 'CPU'}, {size[1]}×{size[0]}"
    compare(title, work(literal), work(ours), 1500 if is_gpu else 7, checked)


def time_training(root: str, size: tuple[int, int], device: str) -> None:
    is_gpu = device != "cpu"
    cfg = load_config("spgnet_nyu", {"dataset.crop_size": size})
    frames = build_dataset(cfg, "train", data_root=root)
    np.random.seed(0)
    batches = [pseudo_collate([frames[index], frames[index + 1]]) for index in range(0, 10, 2)]
    literal, ours = both_models(device)
    wrapper = with_fused_step(cfg.optim_wrapper)
    if is_gpu:  # As `train --amp --compile`.
        wrapper = {**wrapper, "type": "AmpOptimWrapper", "loss_scale": "dynamic"}
        ours.backbone.compile(), ours.neck.compile()

    def work(model: Any, settings: Any) -> Any:
        padding = model.train().data_preprocessor
        padding.size, padding.size_divisor = size, None
        optimiser = build_optim_wrapper(model, settings)
        return lambda i: model.train_step(deepcopy(batches[i % 5]), optimiser)["loss"].item()

    steps = work(literal, cfg.optim_wrapper), work(accelerate(ours), wrapper)
    losses, peaks = [], []
    for step in steps:
        losses.append(step(0))
        with profile(profile_memory=True) as recorded:  # Now that the optimiser has its state.
            step(1)
        peaks.append(_peak_rise(recorded) / 1e6)
    if abs(losses[0] - losses[1]) > (1e-2 if is_gpu else 1e-3) * losses[0]:
        raise SystemExit(f"The losses differ: {losses}")
    checked = "first loss {:.4f} and {:.4f}".format(*losses)
    checked += "" if is_gpu else "; a step adds {:.0f} → {:.0f} MB".format(*peaks)
    title = f"SPGNet training step, {'GPU, mixed' if is_gpu else 'CPU'}, two of {size[1]}×{size[0]}"
    compare(title, *steps, 100 if is_gpu else 3, checked)


def _peak_rise(recorded: Any) -> int:
    events = [e for e in recorded.profiler.kineto_results.events() if e.name() == "[memory]"]
    changes = [event.nbytes() for event in sorted(events, key=lambda event: event.start_ns())]
    return int(torch.tensor(changes).cumsum(0).max())
