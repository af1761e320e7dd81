"""Builds each baseline from its authors' checkout, for parity.py, in a process of its own.

Their packages share names with each other and with mmseg, so nothing here imports ours. Each
function returns the model, its inputs as the authors' loader prepares them, and the entry of their
checkpoints that holds the weights.
"""

import collections.abc
import contextlib
import io
import os
import sys
import time
import warnings
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock, patch

import cv2
import numpy as np
import torch
from torch import Tensor, nn

Built = tuple[Any, list[Any], str]
IMAGENET = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
ACNET_COLOUR = (
    [0.4850042694973687, 0.41627756261047333, 0.3981809741523051],
    [0.26415541082494515, 0.2728415392982039, 0.2831175140191598],
)


def read(name: str, mean: Any, std: Any, *, unit: float = 255, red_first: bool = True) -> Tensor:
    values = np.atleast_3d(cv2.imread(f"{name}.png", cv2.IMREAD_UNCHANGED))
    values = (values[..., :: -1 if red_first else 1] / unit - mean) / std
    return torch.from_numpy(values).float().permute(2, 0, 1)[None].contiguous()


def without(*modules: str) -> None:
    """For what their files import, but their models do not use."""
    sys.modules.update({name: MagicMock() for name in modules})


def acnet_inputs() -> list[Tensor]:
    depth = read("depth", 2.8424503515351494, 0.9932836506164299, unit=1000)
    return [read("rgb", *ACNET_COLOUR), depth]


def acnet(size: str, classes: int) -> Built:
    return import_module("ACNet_models_V1").ACNet(classes), acnet_inputs(), "state_dict"


def asymformer(size: str, classes: int) -> Built:
    without("thop")
    model = import_module("src.AsymFormer").B0_T(classes, pretrained_backbone=False)
    return model, acnet_inputs(), "state_dict"


def sagate(size: str, classes: int) -> Built:
    sys.path.insert(0, f"{sys.path[0]}/model/SA-Gate.nyu")
    without("config", "engine", "engine.logger")
    sys.modules["config"].config = SimpleNamespace(bn_eps=1e-5, bn_momentum=0.1)
    model = import_module("network").DeepLab(classes, None, nn.BatchNorm2d)
    return model, [read(name, *IMAGENET) for name in ("rgb", "hha")], "model"


def settings(backbone: str, classes: int, **more: Any) -> SimpleNamespace:
    usual = {"decoder": "MLPDecoder", "decoder_embed_dim": 512, "bn_eps": 1e-3, "bn_momentum": 0.1}
    fields = {"backbone": backbone, "num_classes": classes}
    fields |= dict.fromkeys(["pretrained_model", "pretrained_model1"])
    return SimpleNamespace(**(usual | fields | more))


def cmx_inputs() -> list[Tensor]:
    return [read(name, *IMAGENET, red_first=False) for name in ("rgb", "hha")]


def cmx(size: str, classes: int) -> Built:
    model = import_module("models.builder").EncoderDecoder(settings(f"mit_{size}", classes))
    return model, cmx_inputs(), "model"


def primkd(size: str, classes: int) -> Built:
    kind, hints = import_module("models.builder").EncoderDecoder3, [f"loss{n}" for n in "1234"]
    return (
        kind(settings(f"mit_{size}", classes), decode_init=0, losses=hints),
        cmx_inputs(),
        "model",
    )


def segformer(size: str, classes: int) -> Built:
    kind = import_module("models.builder").EncoderDecoder2
    rgb, _ = cmx_inputs()
    return kind(settings(f"single_mit_{size}", classes), decode_init=0), [rgb, None], "model"


def shapeconv(size: str, classes: int) -> Built:
    # Two names that torch and torchvision have since dropped.
    sys.modules["torch._six"] = MagicMock(container_abcs=collections.abc)
    vars(import_module("torchvision.models.resnet"))["model_urls"] = MagicMock()
    config = run_path(f"{sys.path[0]}/configs/nyu/nyu40_deeplabv3plus_resnext101_shape.py")
    described = config["inference"]["model"]
    described["encoder"]["backbone"]["pretrain"] = False
    described["head"]["out_channels"] = classes
    described["head"]["upsample"]["size"] = (480, 640)
    inputs = torch.cat([read(name, 0, 1, unit=1) for name in ("rgb", "hha")], 1)
    return import_module("rgbd_seg.models").build_model(described), [inputs], "state_dict"


def esanet(size: str, classes: int, name: str = "ESANet", encoder: str = "resnet34") -> Built:
    is_wide = name == "ESANet" or size == "wide"
    model = getattr(import_module("src.models.model"), name)(
        num_classes=classes,
        encoder_rgb=encoder,
        encoder_depth=encoder,
        encoder_block="NonBottleneck1D",
        channels_decoder=[512, 256, 128] if is_wide else None,
        nr_decoder_blocks=[3, 3, 3] if is_wide else None,
        pretrained_on_imagenet=False,
        context_module="ppm",
        upsampling="learned-3x3-zeropad",
    )
    if classes == 40:
        depth = read("depth", 2841.94941272766, 1417.2594281672277, unit=1)
    else:  # SUN RGB-D's files have 8 units a millimetre.
        depth = read("depth", 19025.14930492213, 9880.916071806689, unit=1 / 8)
    return model, [read("rgb", *IMAGENET), depth], "state_dict"


def sgacnet(size: str, classes: int) -> Built:
    with patch("torch.distributed.init_process_group"):  # They call it on import.
        module: Any = import_module("src.models.model")
    # As published it builds ResNet-18 alone, so that name is given their own ResNet-34.
    module.ResNet18 = import_module("src.models.resnet").ResNet34
    return esanet(size, classes, "SGACNet", "resnet18")


def dformerv2(size: str, classes: int) -> Built:
    is_sun = classes == 37
    width = 1024 if is_sun or size == "l" else 512
    more = {"decoder": "ham", "decoder_embed_dim": width, "drop_path_rate": 0.0, "aux_rate": 0}
    config = settings(f"DFormerv2_{size.upper()}", classes, **more)
    model = import_module("models.builder").EncoderDecoder(config)
    bases = nn.functional.normalize(torch.tensor(np.random.RandomState(0).rand(1, 512, 64)).float())
    model.decode_head.hamburger.ham._build_bases = lambda batch, *_, **__: bases.repeat(batch, 1, 1)
    depth = read("grey", 0.48, 0.28).repeat(1, 3, 1, 1)
    return model, [read("rgb", *IMAGENET, red_first=is_sun), depth], "model"


@torch.no_grad()
def randomise(model: nn.Module, inputs: list[Tensor]) -> None:
    """Every weight moves, so that no layer is the identity. Batch norm's statistics are drawn
    around the real ones, as others would let the signal die or explode on its way.
    """
    for weight in (weight for weight in model.parameters() if weight.requires_grad):
        is_matrix = weight.squeeze().ndim > 1 and bool(weight.any())
        weight.add_(torch.randn_like(weight), alpha=0.3 * weight.std().item() if is_matrix else 0.1)

    def draw(norm: Any, arriving: tuple[Tensor]) -> None:
        maps = arriving[0].transpose(0, 1).flatten(1)
        norm.running_mean.copy_(maps.mean(1) * torch.empty(len(maps)).uniform_(0.5, 1.5))
        norm.running_var.uniform_(0.5, 1.5).mul_(maps.square().mean())

    norms = [m for m in model.modules() if isinstance(m, nn.BatchNorm2d | nn.SyncBatchNorm)]
    with contextlib.ExitStack() as hooks:
        for norm in norms:
            hooks.enter_context(norm.register_forward_pre_hook(draw))
        model(*inputs)


@torch.no_grad()
def serve(line: Connection, config: str, checkout: Path, folder: Path, threads: int) -> None:
    """Save `theirs.pth` in `folder`. Send the size and the logits, and then a time when asked."""
    warnings.simplefilter("ignore")
    sys.path.insert(0, str(checkout))
    os.chdir(folder)
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    method, data, size, *_ = f"{config}_".split("_")
    with contextlib.redirect_stdout(io.StringIO()):
        model, inputs, entry = globals()[method](size, {"nyu": 40, "sun": 37}[data])
    randomise(model.eval(), inputs)
    torch.save({entry: model.state_dict(), "epoch": 1}, "theirs.pth")
    # As their tests do: ShapeConv folds its kernels now.
    model.load_state_dict(torch.load("theirs.pth")[entry])
    logits = model(*inputs)
    logits = logits[0] if isinstance(logits, tuple) else logits
    line.send((sum(weight.numel() for weight in model.parameters()), logits.numpy()))
    while line.recv():
        start = time.perf_counter()
        model(*inputs)
        line.send(time.perf_counter() - start)
