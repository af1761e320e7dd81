import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from mmseg_rgbd import GeometryDepth, HHADepth, SimulateSensor, UserError, load_config
from mmseg_rgbd.config import build_dataset
from mmseg_rgbd.datasets.corruptions import with_holes
from mmseg_rgbd.files.camera import Intrinsics


def box_room(pitch, roll, shape=(240, 320), camera=1.5, lens=None):
    """Depth, true height and the face hit, seen by a tilted Kinect in an empty room."""
    focal = 518.86 * np.hypot(*shape) / 800
    fx, fy, cx, cy = lens or (focal, focal, (shape[1] - 1) / 2, (shape[0] - 1) / 2)
    y, x = (np.arange(shape[0]) - cy) / fy, (np.arange(shape[1]) - cx) / fx
    rays = np.stack(np.broadcast_arrays(x, y[:, None], 1), -1)
    rays = rays @ Rotation.from_euler("zxy", [roll, pitch, 25], degrees=True).as_matrix().T
    reach = np.where(rays > 0, [2.5, camera, 3.5], [-2.5, camera - 2.8, -3.5]) / rays  # y is down.
    depth = reach.min(-1)
    return depth.astype("f4"), camera - depth * rays[..., 1], reach.argmin(-1)


def encode(metres):
    return GeometryDepth()(torch.from_numpy(metres.copy())[None, None])[0].numpy()


@pytest.mark.parametrize(
    ("pitch", "roll", "shape"), [(-15, 0, (240, 320)), (-28, 9, (480, 640)), (-10, -6, (333, 201))]
)
def test_height_and_slope_are_the_rooms_own_from_any_angle(pitch, roll, shape):
    depth, height, face = box_room(pitch, roll, shape)
    measured, log_depth, encoded_height, slope, *_ = encode(depth)
    assert measured == pytest.approx(1)
    assert np.median(abs(0.3 * 40**log_depth - depth)) < 0.005
    assert np.quantile(abs(3.5 * encoded_height - height), 0.95) < 0.06
    assert np.median(slope[(face == 1) & (height < 1)]) == pytest.approx(1, abs=0.005)
    assert np.median(slope[face != 1]) == pytest.approx(0.5, abs=0.01)


def test_another_lens_gives_the_same_room_through_its_intrinsics():
    lens = Intrinsics(170, 150, 140, 135)
    depth, height, face = box_room(-15, 4, lens=lens)
    metres = torch.from_numpy(depth)[None, None]
    assert np.quantile(abs(3.5 * GeometryDepth()(metres, lens)[0, 2].numpy() - height), 0.9) < 0.06
    assert np.quantile(abs(3.5 * encode(depth)[2] - height), 0.9) > 0.2
    disparity, centimetres, angle = 255 * HHADepth()(metres, lens)[0].numpy()
    assert abs(disparity - np.minimum(310 / depth, 255)).max() < 0.51
    assert abs(centimetres - np.minimum(100 * height, 255)).max() < 3
    floor, ceiling = (face == 1) & (height < 1), (face == 1) & (height > 1)
    found = [np.median(angle[part]) for part in (floor, face != 1, ceiling)]
    assert found == pytest.approx([38, 128, 218], abs=1)


def test_every_channel_keeps_its_meaning_in_a_mirror():
    depth = box_room(-20, 7)[0]
    np.testing.assert_allclose(encode(depth[:, ::-1]), encode(depth)[..., ::-1], atol=2e-3)


def test_holes_are_marked_and_leave_the_rest_alone():
    depth = box_room(-20, 3)[0]
    holed = with_holes(depth, 0.25, np.random.default_rng(0))
    whole, encoded = encode(depth), encode(holed)
    assert encoded[0].mean() == pytest.approx(0.75, abs=0.01)
    assert np.median(abs(encoded - whole)[:, holed > 0], 1).max() < 0.02
    assert not encode(0 * depth).any()


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (50, 40)])
def test_any_depth_gives_values_from_0_to_1(shape):
    random = np.random.default_rng(0)
    for metres in np.ones(shape), 10 ** random.uniform(-4, 4, shape) * (random.random(shape) > 0.7):
        encoded = encode(metres.astype("f4"))
        assert encoded.shape == (6, *shape) and encoded.min() >= 0 and encoded.max() <= 1 + 1e-6


def test_the_simulated_sensor_drops_its_share_and_shadows_only_the_far_side():
    np.random.seed(0)
    step = np.full((60, 400), 3, "f4")
    step[:, 200:] = 1
    outputs = [
        SimulateSensor(holes=0, raw=1, dropped=0.3)({"depth": step})["depth"] for _ in range(200)
    ]
    kept = np.array([depth for depth in outputs if depth.any()])
    assert len(kept) == pytest.approx(140, abs=20) and kept.dtype == np.float32
    assert set(np.nonzero(kept == 0)[2]) == set(range(194, 200))
    assert abs(kept / step - 1)[kept > 0].max() < 0.15


def test_the_sensor_is_refused_after_the_encoding(tiny_guided):
    cfg = load_config(tiny_guided)
    steps = cfg.train_dataloader.dataset.pipeline
    steps[1], steps[2] = steps[2], steps[1]
    with pytest.raises(UserError, match="before EncodeDepth"):
        build_dataset(cfg, "train")
