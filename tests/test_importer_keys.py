"""Each importer against the names and shapes in its authors' own models.

`released/importer_keys/CONFIG.json.gz` lists every key of their model's `state_dict`, at the commit
that docs/baselines.md names, with its shape and the keys of ours that release 82a57d1 gave it to.
"""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import torch

from mmseg_rgbd import load_config
from mmseg_rgbd.checkpoints.importers import IMPORTERS
from mmseg_rgbd.config import build_model
from mmseg_rgbd.files.key_tables import renamed

LISTS = Path(__file__).parent / "released/importer_keys"
CONFIGS = {
    "acnet_nyu": "acnet",
    "asymformer_nyu": "asymformer",
    "cmx_nyu_b2": "cmx",
    "primkd_nyu_b4": "cmx",
    "dformerv2_nyu_s": "dformerv2",
    "dformerv2_nyu_b": "dformerv2",
    "dformerv2_sun_s": "dformerv2_sun",
    "esanet_nyu": "esanet",
    "sgacnet_nyu": "esanet",
    "sgacnet_nyu_wide": "esanet",
    "esanet_sun": "esanet_sun",
    "sagate_nyu": "sagate",
    "segformer_nyu_b4": "segformer",
    "shapeconv_nyu": "shapeconv",
}

# These are means and deviations of values from 0 to 1, where metric depth's 1 is ten metres.
IMAGENET = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
ACNET_COLOUR = [0.48500427, 0.41627756, 0.39818097], [0.26415541, 0.27284154, 0.28311751]
ACNET_DEPTH = [0.28424504], [0.09932837]
UNSCALED = [0] * 3, [1 / 255] * 3
USUAL_DEPTH = [0.48], [0.28]
METRIC = [{"type": "MetricDepth", "max_depth": 10.0}]
HHA = [{"type": "HHADepth"}, {"type": "AlreadyEncoded", "channels": 3}]
GREY = [{"type": "MinMaxDepth"}, {"type": "AlreadyEncoded", "channels": 1}]
INPUTS = {
    "acnet": (METRIC, ACNET_COLOUR, ACNET_DEPTH),
    "asymformer": (METRIC, ACNET_COLOUR, ACNET_DEPTH),
    "cmx": (HHA, IMAGENET, IMAGENET),
    "dformerv2": (GREY, IMAGENET, USUAL_DEPTH),
    "dformerv2_sun": (GREY, IMAGENET, USUAL_DEPTH),
    "esanet": (METRIC, IMAGENET, ([0.28419494], [0.14172594])),
    "esanet_sun": (METRIC, IMAGENET, ([0.23781437], [0.12351145])),
    "sagate": (HHA, IMAGENET, IMAGENET),
    "segformer": ([], IMAGENET, USUAL_DEPTH),
    "shapeconv": (HHA, UNSCALED, UNSCALED),
}
# These are the authors' names of the convolutions that read blue first, with colour's first.
BLUE_FIRST = {
    "cmx": ["backbone.patch_embed1.proj.weight", "backbone.extra_patch_embed1.proj.weight"],
    "dformerv2": ["backbone.patch_embed.proj.0.weight"],
    "segformer": ["backbone.patch_embed1.proj.weight"],
}


def listed(config):
    return json.loads(gzip.decompress((LISTS / f"{config}.json.gz").read_bytes()))["keys"]


def marked(number, shape, is_split):
    """A tensor whose values give its number, and rise from one piece of it to the next."""
    if is_split:
        return number + torch.linspace(0, 0.5, np.prod(shape), dtype=torch.float64).view(shape)
    return torch.tensor(float(number)).expand(shape)


def test_every_importer_is_pinned():
    assert IMPORTERS.keys() == INPUTS.keys() == set(CONFIGS.values())


@pytest.mark.parametrize("config", CONFIGS)
def test_their_keys_fill_the_whole_model_as_in_the_release(config):
    cfg, keys = load_config(config), listed(config)
    assert cfg.importer == CONFIGS[config]
    with torch.device("meta"):
        wanted = build_model(cfg).state_dict()
    theirs = {
        key: marked(number, shape, len(ours) > 1)
        for number, (key, (shape, ours)) in enumerate(keys.items())
    }
    weights = renamed(theirs, IMPORTERS[cfg.importer].keys, wanted)
    assert {k: v.shape for k, v in weights.items()} == {k: v.shape for k, v in wanted.items()}

    names, mapping = list(keys), {key: [] for key in keys}
    marks = {k: v[(0,) * v.ndim].item() for k, v in weights.items() if "num_batches" not in k}
    for ours in sorted(marks, key=marks.get):
        mapping[names[int(marks[ours])]].append(ours)
    assert mapping == {key: ours for key, (_, ours) in keys.items()}


@pytest.mark.parametrize("name", INPUTS)
def test_each_prepares_its_input_as_in_the_release(name):
    importer, (encodings, colour, depth) = IMPORTERS[name], INPUTS[name]
    assert list(importer.encodings) == encodings
    np.testing.assert_allclose(importer.colour, colour, rtol=1e-7)
    np.testing.assert_allclose(importer.depth, depth, rtol=1e-7)
    keys = listed(next(config for config in CONFIGS if CONFIGS[config] == name))
    stems = [ours for theirs in BLUE_FIRST.get(name, []) for ours in keys[theirs][1]]
    assert list(importer.reversed_stems) == stems
