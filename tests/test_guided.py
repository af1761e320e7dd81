"""The frozen vision transformer, its head, and the cache of its features."""

from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import assert_identical, cut_off, weights
from sklearn.metrics import f1_score

from mmseg_rgbd import PlainViT, PresentClassDice, UserError, load_config
from mmseg_rgbd.apis.config import build_model
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.engine.feature_cache import FeatureCache
from mmseg_rgbd.layers.context import ProximityAttention
from mmseg_rgbd.layers.guided_upsampling import GuidedUpsampling
from mmseg_rgbd.models.decode_heads.guided_head import _mixed


def small_vit(**options):
    name = "vit_small_patch14_reg4_dinov2"
    return PlainViT(**{"name": name, "blocks": [1, 4], "depth": 4, "embed_dim": 24, **options})


@pytest.mark.parametrize("tuned", [0, 2])
def test_tokens_are_timms_own_and_only_tuned_blocks_learn(tuned):
    vit, image = small_vit(tuned_blocks=tuned, init_values=1.0), torch.randn(2, 3, 42, 70)
    maps = vit(image)
    theirs = vit.model.forward_intermediates(image, [0, 3], norm=True, intermediates_only=True)
    torch.testing.assert_close(list(maps), theirs)
    learning = {name.split(".")[2] for name, p in vit.named_parameters() if p.requires_grad}
    assert learning == ({"2", "3"} if tuned else set()) and maps[1].requires_grad == bool(tuned)
    assert vit(torch.randn(1, 3, 5, 64))[0].shape == (1, 24, 1, 5)


def test_other_models_and_blocks_are_refused():
    for options in {"name": "vit_tiny_patch16_224", "blocks": [5]}, {"tuned_blocks": 4}:
        with pytest.raises(UserError, match="blocks is"):
            small_vit(**options)
    with pytest.raises(UserError, match="no plain vision transformer"):
        PlainViT(name="resnet10t", blocks=[1])


def test_proximity_attention_is_attention_less_half_the_squared_distance():
    layer = ProximityAttention(8, coordinates=3, num_heads=2).double()
    tokens, places = torch.randn(1, 4, 5, 8).double(), torch.rand(1, 4, 5, 3).double()
    heads = []
    for head, part in enumerate(layer.project(layer.norm(tokens)).view(20, -1).chunk(2, 1)):
        query, key, value = part.split([28, 28, 32], 1)
        points = places.view(20, 3) * layer.log_scale[head].exp()
        scores = query @ key.T / 28**0.5 - torch.cdist(points, points) ** 2 / 2
        heads.append(scores.softmax(1) @ value)
    expected = tokens + layer.output(torch.cat(heads, 1)).view_as(tokens)
    torch.testing.assert_close(layer(tokens, places), expected)


def test_guided_upsampling_is_its_definition_pixel_by_pixel():
    layer = GuidedUpsampling(3, 5)
    values, tokens, guide = (
        torch.randn(1, 2, 3, 4),
        torch.randn(1, 5, 3, 4),
        torch.randn(1, 3, 12, 16),
    )
    queries = layer.query(guide)[0]
    keys = layer.key(torch.cat([F.avg_pool2d(guide, 4), tokens], 1))[0]
    result = layer(values, tokens, guide)[0]
    for y, x in (0, 0), (5, 10), (11, 3), (6, 15):
        scores, around = [], []
        for row, column in np.array(list(np.ndindex(3, 3))) + [y // 4 - 1, x // 4 - 1]:
            distance = ((y + 0.5) / 4 - row - 0.5) ** 2 + ((x + 0.5) / 4 - column - 0.5) ** 2
            place = (slice(None), row.clip(0, 2), column.clip(0, 3))
            scores.append(queries[:, y, x] @ keys[place] / 4 - 2 * distance)
            around.append(values[0][place])
        expected = torch.stack(scores).softmax(0) @ torch.stack(around)
        torch.testing.assert_close(result[:, y, x], expected)


def test_dice_of_hard_predictions_is_the_f1_of_the_classes_present():
    labels, predicted = torch.randint(4, (2, 9, 7)), torch.randint(6, (2, 9, 7))
    labels[:, 0] = 255
    logits, valid = 50.0 * F.one_hot(predicted).movedim(-1, 1), labels != 255
    f1 = f1_score(labels[valid], predicted[valid], labels=range(4), average="macro")
    assert PresentClassDice()(logits, labels) == pytest.approx(1 - f1)
    assert PresentClassDice()(logits, torch.full_like(labels, 255)) == 0


def test_mixing_moves_labels_with_their_features():
    frames = torch.arange(6.0).view(-1, 1, 1, 1)
    labels, tokens = _mixed([frames.expand(6, 1, 20, 28), frames.expand(6, 3, 5, 7)], 1)
    assert 0.2 < (labels != frames).float().mean() < 0.8
    assert labels.equal(tokens[:, :1].repeat_interleave(4, 2).repeat_interleave(4, 3))


def test_ccm_and_def_fit_the_encoder(tiny_guided):
    blocks = {"correct": {"type": "CCM"}, "fuse": {"_delete_": True, "type": "DEF"}}
    model = build_model(load_config(tiny_guided, {"model.backbone": blocks}))
    assert model(torch.randn(1, 9, 45, 67)).shape == (1, 7, 12, 16)


def test_the_cache_never_answers_for_another_image_or_other_weights():
    vit, images = small_vit(init_values=1.0), torch.randn(2, 3, 28, 42)
    cache = FeatureCache(vit, Path("cache"), 1e9)
    first = cache(images)
    torch.testing.assert_close(first, vit.frozen_part(images), atol=1e-3, rtol=1e-3)
    assert cache(images).equal(first) and (cache.hits, cache.misses) == (2, 2)

    images[1, 2, 27, 41] += 1e-3
    cache(images), cache(images.view(2, 3, 42, 28))
    with torch.autocast("cpu"):
        cache(images)
    assert (cache.hits, cache.misses) == (3, 7)
    vit.model.blocks[3].mlp.fc2.bias[0] += 1
    assert not FeatureCache(vit, Path("cache"), 1e9)(images)[0].equal(first[0])


def test_a_cut_entry_is_computed_again_and_the_cache_keeps_to_its_size():
    vit, images = small_vit(), torch.randn(5, 3, 28, 28)
    first = FeatureCache(vit, Path("cache"), 2000)(images)  # An entry has 864 bytes.
    entries = list(Path("cache").rglob("*.npy"))
    assert len(entries) == 2
    cut_off(entries[0])
    assert FeatureCache(vit, Path("cache"), 2000)(images).equal(first)


def test_training_gives_the_same_weights_from_a_cold_and_a_warm_cache(tiny_guided, monkeypatch):
    cold = weights(train(tiny_guided, work_dir="cold"))
    assert 6 + 5 < len(list(Path("work_dirs/feature_cache").rglob("*.npy"))) <= 2 * 6 + 5
    monkeypatch.setattr(PlainViT, "frozen_part", None)
    assert_identical(weights(train(tiny_guided, work_dir="warm")), cold)
