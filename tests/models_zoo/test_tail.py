"""The fused tail against torch's own operations, over many blocks and with dropout."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F

from models_zoo.nn.tail import Tail
from models_zoo.runtime import use_threads


def results(tail, x, function):
    out = function(x)
    weights = torch.linspace(-1, 2, out.numel()).sin().view_as(out)
    return [out, *torch.autograd.grad((out * weights).sum(), [x, *tail.parameters()])]


@given(
    rows=st.sampled_from([5, 33, 700, 3001]),
    width=st.sampled_from([1, 7, 18, 64, 300]),
    activation=st.sampled_from(["swish", "prelu"]),
    batch_norm=st.booleans(),
    dropout=st.sampled_from([0, 0.3, 0.6]),
)
def test_outputs_and_gradients_agree_under_the_same_mask(
    rows, width, activation, batch_norm, dropout
):
    torch.manual_seed(rows)
    tail = Tail(width, activation, "batch" if batch_norm else "none", dropout)
    x = (3 * torch.randn(rows, width) + 1).requires_grad_()
    ours = results(tail, x, tail)

    def plain(x):
        z = (
            F.batch_norm(x, None, None, tail.weight, tail.bias, True)
            if batch_norm
            else x + tail.bias
        )
        z = z * (ours[0] != 0) / (1 - dropout)
        return F.silu(z) if activation == "swish" else F.prelu(z, tail.slope)

    for own, expected in zip(ours, results(tail, x, plain), strict=True):
        torch.testing.assert_close(
            own, expected, rtol=1e-4, atol=1e-5 * (rows + expected.abs().max().item())
        )


def test_dropout_is_independent_across_elements_and_calls():
    torch.manual_seed(0)
    tail = Tail(64, dropout=0.3)
    first, second = (tail(torch.ones(4000, 64)) == 0 for _ in range(2))
    assert (first.float().mean(dim=0) - 0.3).abs().max() < 0.03
    for other in (second, first.roll(1, 0), first.roll(1, 1)):
        assert (first & other).float().mean() == pytest.approx(0.09, abs=0.003)


def test_a_large_mean_does_not_drown_the_variance():
    x = torch.randn(2000, 8) + 1e4
    expected = F.batch_norm(x.double(), None, None, training=True).relu().float()
    torch.testing.assert_close(Tail(8, norm="batch")(x), expected, atol=5e-3, rtol=0)


def test_threads_change_nothing():
    x, found = torch.randn(5000, 40, requires_grad=True), []
    for threads in (1, 2):
        use_threads(threads)
        torch.manual_seed(0)
        tail = Tail(40, "prelu", "batch", 0.3)
        found.append(results(tail, x, tail))
    torch.testing.assert_close(*found, rtol=0, atol=0)
