import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

from mmseg_rgbd.checkpoints.resolver import resolve_model
from mmseg_rgbd.cli.main import main
from mmseg_rgbd.datasets.room_generator import room_files
from mmseg_rgbd.files.atomic import write_bytes
from mmseg_rgbd.inference.trained import load_model

REPOSITORY = Path(__file__).parent.parent


def python(*arguments, expect=0):
    """Run a new interpreter, and return what it printed."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=900
    )
    assert done.returncode == expect, f"{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout + done.stderr


def run(*arguments):
    """Run a command in this process, and return its exit status."""
    return main([str(argument) for argument in arguments])


def pixels(path):
    return np.array(Image.open(path))


def save(path, array, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(array).save(path, **options)


def cut_off(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def weights(checkpoint):
    return torch.load(checkpoint, weights_only=True)["state_dict"]


def as_a_test(validation):
    """What testing the same checkpoint on the same frames should save."""
    scores = json.loads(validation.read_text())
    scores["scoring"]["stage"] = "test"
    return scores | {"Loss": pytest.approx(scores["Loss"])}  # Testing folds batch norm.


def assert_identical(first, second):
    torch.testing.assert_close(dict(first), dict(second), rtol=0, atol=0)


def randomised(module):
    """Give alpha, gamma and batch norm values that matter: a fresh CCM is the identity."""
    with torch.no_grad():
        for part in module.modules():
            if isinstance(part, nn.BatchNorm2d):
                part.weight.uniform_(0.5, 1.5), part.running_var.uniform_(0.5, 1.5)
                part.bias.normal_(0, 0.3), part.running_mean.normal_(0, 0.3)
        for parameter in module.parameters():
            if parameter.ndim == 0:
                parameter.uniform_(0.5, 1.5)
    return module


def load(*names, **options):
    """A trained model, from any way of naming one."""
    return load_model(resolve_model(*names), **options)


def write_rooms(root, splits):
    for name, content in room_files(splits).items():
        write_bytes(root / name, content, durable=False)
