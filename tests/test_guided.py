"""The frozen vision transformer, its head, and the cache of its features."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import assert_identical, cut_off, weights
from scipy.linalg import polar
from scipy.stats import norm
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from mmseg_rgbd import PlainViT, PresentClassDice, TimmMuon, UserError, load_config
from mmseg_rgbd.apis.train import train
from mmseg_rgbd.config import build_model
from mmseg_rgbd.engine.hooks.feature_cache import FeatureCache
from mmseg_rgbd.models.guided.context import ProximityAttention
from mmseg_rgbd.models.guided.known_classes import KnownClasses
from mmseg_rgbd.models.guided.standardise import Standardise
from mmseg_rgbd.models.guided.upsampling import GuidedUpsampling
from mmseg_rgbd.models.guided.voting import SurfaceVoting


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


@pytest.mark.parametrize("tuned", [2, 4])
def test_low_rank_tuning_is_the_sum_of_two_matrices(tuned):
    vit = small_vit(tuned_blocks=tuned, rank=2, init_values=1.0)
    weights, image = vit.state_dict(), torch.randn(2, 3, 42, 70)
    learnt = [name for name, weight in vit.named_parameters() if weight.requires_grad]
    assert len(learnt) == 8 * tuned
    merged = dict(weights)
    for layer in (name.removesuffix("up") for name in learnt if name.endswith("up")):
        change = merged.pop(f"{layer}up").normal_() @ merged.pop(f"{layer}down")
        merged[f"{layer}weight"] = weights[f"{layer}weight"] + change
    plain = small_vit(init_values=1.0)
    plain.load_state_dict(merged)
    torch.testing.assert_close(vit(image), plain(image), atol=1e-4, rtol=1e-4)


def test_every_product_of_a_frozen_block_is_counted():
    vit, tokens = small_vit(), 5 + 2 * 3
    with FlopCounterMode(display=False) as counter, sdpa_kernel(SDPBackend.MATH):
        vit(torch.randn(1, 3, 28, 42))
    block = tokens * 12 * 24**2 + 2 * tokens**2 * 24
    assert counter.get_total_flops() // 2 == 2 * 3 * (3 * 14 * 14) * 24 + 4 * block


def test_other_models_and_blocks_are_refused():
    for options in {"name": "vit_tiny_patch16_224", "blocks": [5]}, {"tuned_blocks": 5}:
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
        seen = [0, 2, 4, 10, 12, 14]  # Even rows and columns.
        heads.append(scores[:, seen].softmax(1) @ value[seen])
    expected = tokens + layer.output(torch.cat(heads, 1)).view_as(tokens)
    torch.testing.assert_close(layer(tokens, places), expected)


def test_known_classes_vote_for_the_new_ones_that_they_were_seen_in():
    layer, tokens = KnownClasses(4, 4, 2), torch.eye(4).view(1, 4, 2, 2)  # A token a known class.
    layer.classifier.weight.data, layer.classifier.bias.data = (
        99 * torch.eye(4)[..., None, None],
        torch.zeros(4),
    )
    for labels in [[0, 1], [1, 255]], [[0, 1], [0, 255]]:
        layer.count(tokens, torch.tensor([labels]))
    # Laplace's rule of succession.
    assert layer(tokens).exp()[0, 0].flatten().tolist() == pytest.approx(
        [3 / 4, 1 / 4, 1 / 2, 1 / 2]
    )


def test_masking_blanks_its_share_of_tokens_in_training_alone(tiny_guided):
    encoder, seen = build_model(load_config(tiny_guided)).backbone, []
    encoder.fuse[0].register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0] == 0))
    for training in False, *[True] * 40:
        encoder.train(training)(torch.randn(4, 9, 16, 160))
    assert not seen[0].any() and torch.cat(seen[1:]).float().mean() == pytest.approx(0.3, abs=0.08)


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


def test_voting_adds_the_gaussian_mean_of_the_voters_shares():
    logits, places = torch.randn(1, 3, 8, 12), torch.randn(1, 2, 4, 6)
    places = places.repeat_interleave(2, 2).repeat_interleave(2, 3)
    result = SurfaceVoting(scales=[2, 0], weight=3)(logits, places)
    voters = [(y, x) for y in (2, 6) for x in (2, 6, 10)]
    for y, x in (0, 0), (7, 11):  # Corners, which the last resize does not blend.
        likeness = [norm.pdf(places[0, 0, y, x], places[0, 0][v], 1 / 2) for v in voters]
        shares = [logits[0].movedim(0, -1)[v].softmax(0).numpy() for v in voters]
        expected = logits[0, :, y, x].numpy() + 3 * np.average(shares, 0, likeness)
        np.testing.assert_allclose(result[0, :, y, x], expected, atol=1e-4)


def test_tokens_are_standardised_by_the_first_frames_and_then_left_alone():
    layer, maps = Standardise(3, frames=5), 7 + 4 * torch.randn(5, 3, 2, 4)
    layer(maps[:2]), layer(maps[2:]), layer(100 * maps)
    expected = StandardScaler().fit_transform(maps.movedim(1, -1).reshape(-1, 3))
    np.testing.assert_allclose(layer(maps).movedim(1, -1).reshape(-1, 3), expected, atol=1e-4)


@pytest.mark.parametrize("has_bfloat16", [True, False])
def test_muon_steps_along_the_gradients_orthogonal_factor(monkeypatch, has_bfloat16):
    monkeypatch.setattr("mmseg_rgbd.engine.optimizers.cpu_has_bfloat16", lambda: has_bfloat16)
    weight = torch.zeros(8, 32, requires_grad=True)
    weight.grad = torch.randn(8, 32) * torch.arange(1, 9)[:, None]
    TimmMuon([weight], lr=1).step()
    step, factor = -weight.detach(), torch.from_numpy(polar(weight.grad)[0])
    assert F.cosine_similarity(step.flatten(), factor.flatten(), 0) > 0.97
    direction = step / (0.2 * 32**0.5)
    assert torch.allclose(direction, direction.bfloat16().float(), rtol=1e-5) == has_bfloat16


def test_the_twins_one_blank_channel_stands_for_all_six(tiny_guided):
    model, inputs = build_model(load_config(tiny_guided)).eval(), torch.randn(1, 4, 45, 67)
    assert model(inputs).equal(model(inputs[:, [0, 1, 2, *[3] * 6]]))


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


def test_a_damaged_or_deleted_entry_is_computed_again_and_the_cache_keeps_to_its_size():
    vit, images = small_vit(), torch.randn(5, 3, 28, 28)
    first = FeatureCache(vit, Path("cache"), 2000)(images)  # An entry has 1000 bytes.
    entries = list(Path("cache").rglob("*.npy"))
    assert len(entries) == 2
    cut_off(entries[0])
    stored = entries[1].read_bytes()
    entries[1].write_bytes(stored[:400] + bytes(400) + stored[800:])
    cache = FeatureCache(vit, Path("cache"), 2000)
    assert cache(images).equal(first) and cache.hits == 0
    shutil.rmtree("cache")
    assert cache(images).equal(first)


def test_processes_that_share_the_cache_keep_to_one_limit():
    vit = small_vit()
    for cache in [FeatureCache(vit, Path("cache"), 2000) for _ in range(2)]:
        cache(torch.randn(3, 3, 28, 28))
    assert len(list(Path("cache").rglob("*.npy"))) == 2


def test_training_gives_the_same_weights_from_a_cold_and_a_warm_cache(tiny_guided, monkeypatch):
    cold = weights(train(tiny_guided, work_dir="cold"))
    assert 6 + 5 < len(list(Path("work_dirs/feature_cache").rglob("*.npy"))) <= 2 * 6 + 5
    monkeypatch.setattr(PlainViT, "frozen_part", lambda *_: pytest.fail("Computed again."))
    assert_identical(weights(train(tiny_guided, work_dir="warm")), cold)


def test_a_resumed_run_ends_with_the_unbroken_runs_weights(tiny_guided):
    cfg = load_config(tiny_guided, {"default_hooks.checkpoint.max_keep_ckpts": 3})
    whole = train(cfg, work_dir="whole")
    Path("resumed").mkdir(), shutil.copy(whole.with_name("epoch_1.pth"), "resumed")
    resumed = train(tiny_guided, work_dir="resumed", resume=True)
    assert len(list(Path("resumed").glob("*/*.log"))) == 1
    assert "resumed epoch: 1, iter: 3" in next(Path("resumed").glob("*/*.log")).read_text()
    assert_identical(weights(resumed), weights(whole))
