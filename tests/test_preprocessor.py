import pytest
import torch
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample

from mmseg_rgbd import BlankDepth, MetricDepth, MinMaxDepth, RGBDDataPreProcessor, UserError


def batch(*inputs, label_size=None):
    labels = [torch.ones(1, *(label_size or x.shape[1:]), dtype=torch.long) for x in inputs]
    samples = [SegDataSample(gt_sem_seg=PixelData(data=label)) for label in labels]
    return {"inputs": list(inputs), "data_samples": samples}


@pytest.mark.parametrize("depth_channels", [1, 3])
def test_normalises_as_the_paper_says_with_red_first(depth_channels):
    bgr, depth = 255 * torch.rand(3, 4, 6), torch.rand(depth_channels, 4, 6)
    sample = torch.cat([bgr, depth])
    (result,) = RGBDDataPreProcessor()(batch(sample))["inputs"]
    mean, std = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    torch.testing.assert_close(result[:3], (bgr.flip(0) / 255 - mean) / std)
    torch.testing.assert_close(result[3:], (depth - 0.48) / 0.28)
    assert torch.equal(sample, torch.cat([bgr, depth]))


def test_padding_is_the_mean_and_is_ignored():
    result = RGBDDataPreProcessor(size=(6, 8))(batch(torch.zeros(4, 4, 5)), training=True)
    padded = torch.ones(6, 8, dtype=torch.bool)
    padded[:4, :5] = False
    assert torch.equal((result["inputs"][0] == 0).all(0), padded)
    assert torch.equal(result["data_samples"][0].gt_sem_seg.data[0] == 255, padded)


def test_training_needs_no_padding_option():
    result = RGBDDataPreProcessor()(batch(torch.zeros(4, 4, 5), torch.zeros(4, 5, 3)), True)
    assert result["inputs"].shape == (2, 4, 5, 5)


@pytest.mark.parametrize(
    ("data", "training", "fix"),
    [
        (batch(torch.zeros(4, 4, 5), torch.zeros(4, 5, 4)), False, "batch_size=1"),
        (batch(torch.zeros(3, 4, 5)), False, "PackRGBDInputs"),
        (batch(torch.zeros(4, 4, 5), label_size=(8, 10)), True, "LoadLabel before"),
    ],
)
def test_bad_batches_name_the_fix(data, training, fix):
    with pytest.raises(UserError, match=fix):
        RGBDDataPreProcessor()(data, training)


@pytest.mark.parametrize(
    ("encoding", "metres", "expected"),
    [
        (MinMaxDepth(), [0, 1, 2, 6], [0, 0, 51 / 255, 1]),
        (MinMaxDepth(), [1, 1.001, 3, 0], [0, 0, 1, 0]),
        (MinMaxDepth(), [2, 2, 0, 2], [0, 0, 0, 0]),
        (MinMaxDepth(), [0, 0, 0, 0], [0, 0, 0, 0]),
        (MetricDepth(max_depth=5), [0, 1, 2, 6], [0, 0.2, 0.4, 1]),
        (BlankDepth(), [0, 1, 2, 6], [0, 0, 0, 0]),
    ],
)
def test_encodings_treat_each_frame_alone(encoding, metres, expected):
    frames = torch.tensor([metres, [9, 0.1, 3, 4]]).view(2, 1, 2, 2)
    assert encoding(frames)[0].flatten().tolist() == pytest.approx(expected)
