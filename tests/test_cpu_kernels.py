import pytest
import torch
import torch.nn.functional as F

from mmseg_rgbd.inference.fast.cpu_kernels import _ThroughOneDNN

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")


@pytest.fixture(autouse=True)
def _even_small_work(monkeypatch):
    monkeypatch.setattr("mmseg_rgbd.inference.fast.cpu_kernels._LEAST_WORK", 1)
    monkeypatch.setattr("mmseg_rgbd.inference.fast.cpu_kernels._QUERIES_AT_ONCE", 3)


@pytest.mark.parametrize(
    "options", [{}, {"scale": 1.0}, {"is_causal": True}, {"attn_mask": torch.eye(7, 9) == 0}]
)
def test_products_equal_torchs_own(options):
    query, key, value = (
        torch.randn(2, 3, 7, 8),
        5 + torch.randn(2, 3, 9, 8),
        torch.randn(2, 3, 9, 4),
    )
    layer = torch.nn.Linear(4, 5).requires_grad_(False)
    expected = layer(F.scaled_dot_product_attention(query, key, value, **options))
    with _ThroughOneDNN():
        result = layer(F.scaled_dot_product_attention(query, key, value, **options))
    torch.testing.assert_close(result, expected)


@pytest.mark.parametrize("shape", [(6,), (5, 6), (2, 3, 4, 6)])
def test_strided_operands_give_torchs_product(shape):
    inputs, weight, bias = (
        torch.randn(*shape, 2)[..., 0],
        torch.randn(6, 14).T[::2],
        torch.randn(14),
    )
    with _ThroughOneDNN():
        result = F.linear(inputs, weight, bias[::2])
    torch.testing.assert_close(result, inputs @ weight.T + bias[::2])


@pytest.mark.parametrize("batch", [1, 2])
@pytest.mark.parametrize("options", [{}, {"stride": 2, "padding": 1}, {"groups": 4, "bias": False}])
def test_gradients_equal_torchs_own(batch, options):
    linear, conv = torch.nn.Linear(32, 24), torch.nn.Conv2d(24, 8, 1, **options)
    tokens = torch.randn(batch, 1200, 32, requires_grad=True)

    def result():
        maps = conv(linear(tokens).mT.unflatten(2, (30, 40)))
        leaves = tokens, *linear.parameters(), *conv.parameters()
        return maps, torch.autograd.grad(maps.square().mean(), leaves)

    expected = result()
    with _ThroughOneDNN():
        torch.testing.assert_close(result(), expected)
