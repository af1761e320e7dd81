import pytest
import torch
import torch.nn.functional as F

from mmseg_rgbd.layers.cpu_kernels import _ThroughOneDNN, fast_products

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")


@pytest.mark.parametrize(
    "options", [{}, {"scale": 1.0}, {"is_causal": True}, {"attn_mask": torch.eye(7, 9) == 0}]
)
def test_products_equal_torchs_own(options, monkeypatch):
    monkeypatch.setattr("mmseg_rgbd.layers.cpu_kernels._QUERIES_AT_ONCE", 3)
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


def test_work_that_needs_gradients_keeps_torchs_kernels():
    assert not isinstance(fast_products(torch.ones(1)), _ThroughOneDNN)
