import literal_spgnet as paper
import pytest
import torch
import torch.nn.functional as F
from helpers import randomised
from mmseg.registry import MODELS
from torch import nn

from mmseg_rgbd import CCM, DEF, SPGNetHead, ValidPixelCrossEntropy, load_config
from mmseg_rgbd.engine.edits import drop_pretrained
from mmseg_rgbd.layers.sobel import sobel_magnitude


def maps(*shapes):
    return [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]


def assert_same_function(block, inputs, ours, literal):
    """Values, and the gradients of inputs and weights."""
    torch.testing.assert_close(ours, literal)
    probe, leaves = torch.randn_like(ours), [*inputs, *block.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(y, leaves, probe) for y in (ours, literal)))


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize(("channels", "heads", "ratio"), [(24, 1, 4), (80, 2, 2), (16, 4, 1)])
class TestBlocksFollowTheirEquations:
    def test_ccm(self, channels, heads, ratio, training):
        block = (
            randomised(CCM(channels, num_heads=heads, pool_ratio=ratio)).double().train(training)
        )
        inputs = maps(*2 * [(2, channels, 9, 11)])
        ours, literal = block(*inputs), paper.ccm(block, *inputs, heads, ratio)
        assert not torch.allclose(ours[0], inputs[0])
        assert_same_function(block, inputs, torch.stack(ours), torch.stack(literal))

    def test_def(self, channels, heads, ratio, training):
        block = (
            randomised(DEF(channels, num_heads=heads, pool_ratio=ratio)).double().train(training)
        )
        inputs = maps(*2 * [(2, channels, 9, 11)])
        assert_same_function(
            block, inputs, block(*inputs), paper.def_(block, *inputs, heads, ratio)
        )


@pytest.mark.parametrize("training", [True, False])
def test_head_follows_its_equations(training):
    head = SPGNetHead(in_channels=[4, 6, 8, 10], channels=12, num_classes=5)
    head = randomised(head).double().train(training)
    inputs = maps((2, 4, 27, 37), (2, 6, 14, 19), (2, 8, 7, 10), (2, 10, 4, 5))
    assert_same_function(head, inputs, head(inputs), paper.decoder(head, inputs))


@pytest.fixture(scope="module")
def full_model():
    cfg = load_config("spgnet_nyu")
    drop_pretrained(cfg)
    model = MODELS.build({**cfg.model, "_scope_": "mmseg"})
    model.init_weights()
    return model.eval()


@pytest.mark.slow
class TestWholeModel:
    def test_parameter_counts(self, full_model):
        parts = full_model, full_model.neck.correct, full_model.neck.fuse
        millions = [round(sum(p.numel() for p in part.parameters()) / 1e6, 2) for part in parts]
        assert millions == [94.29, 15.73, 31.78]

    def test_new_layers_keep_pytorch_initialisation(self, full_model):
        layers = [*full_model.neck.modules(), *full_model.decode_head.modules()]
        for layer in (layer for layer in layers if isinstance(layer, nn.Conv2d)):
            bound = layer.weight[0].numel() ** -0.5
            assert 0.9 * bound < layer.weight.abs().max() <= bound * 1.0001
        assert not any(isinstance(layer, nn.Dropout2d) for layer in layers)

    @torch.no_grad()
    def test_follows_the_equations(self, full_model):
        model, inputs = randomised(full_model), torch.randn(1, 4, 96, 128)
        (sample,) = model(inputs, mode="predict")
        literal = paper.spgnet(model, inputs[:, :3], inputs[:, 3:])[0]
        assert (sample.seg_logits.data - literal).abs().max() < 1e-4 * literal.abs().max()

    @pytest.mark.parametrize("size", [(106, 146), (33, 257), (17, 5), (1, 1)])
    @torch.no_grad()
    def test_any_size(self, full_model, size):
        (sample,) = full_model(torch.randn(1, 4, *size), mode="predict")
        assert sample.seg_logits.data.shape == (40, *size)
        assert sample.seg_logits.data.isfinite().all()


def test_ccm_starts_as_the_identity():
    block, inputs = CCM(8).double(), maps((2, 8, 5, 7), (2, 8, 5, 7))
    assert all(map(torch.equal, block(*inputs), inputs))
    assert list(block.logged_scalars().values()) == [0, 0, 0, 0]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_sobel_has_finite_gradients_where_flat(dtype):
    flat = torch.full((1, 3, 6, 6), 300, dtype=dtype, requires_grad=True)
    edges = sobel_magnitude(flat)
    edges.sum().backward()
    assert edges.isfinite().all() and flat.grad.isfinite().all()


def test_blocks_train_under_autocast():
    correct, fuse = randomised(CCM(16)), DEF(16)
    with torch.autocast("cpu", torch.bfloat16):
        fused = fuse(*correct(torch.randn(2, 16, 6, 6), torch.zeros(2, 16, 6, 6)))
    fused.float().mean().backward()
    assert all(p.grad.isfinite().all() for p in [*correct.parameters(), *fuse.parameters()])


class TestLoss:
    @pytest.fixture
    def batch(self):
        labels = torch.randint(4, (2, 6, 8))
        labels[:, :, 2:] = 255
        return torch.randn(2, 4, 6, 8, requires_grad=True), labels

    def test_is_equation_40(self, batch):
        logits, labels = batch
        shares = logits.exp() / logits.exp().sum(1, keepdim=True)
        valid = (labels != 255).nonzero()
        expected = -sum(shares[b, labels[b, y, x], y, x].log() for b, y, x in valid) / len(valid)
        torch.testing.assert_close(ValidPixelCrossEntropy()(logits, labels), expected)

    def test_class_weights_beside_ignored_pixels(self, batch):
        shares = [0.5, 1, 2, 4]
        expected = F.cross_entropy(*batch, torch.tensor(shares), ignore_index=255)
        torch.testing.assert_close(ValidPixelCrossEntropy(class_weight=shares)(*batch), expected)

    def test_a_crop_without_labels_teaches_nothing(self, batch):
        logits, labels = batch
        loss = ValidPixelCrossEntropy()(logits, torch.full_like(labels, 255))
        loss.backward()
        assert loss == 0 and not logits.grad.any()
