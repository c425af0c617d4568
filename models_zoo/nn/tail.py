"""What follows each linear map: a bias or a normalisation, then dropout, then the activation."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models_zoo.nn.kernels import applies_to, array
from models_zoo.nn.kernels import tail as kernels
from models_zoo.nn.kernels.tail import EPSILON

MOMENTUM = 0.1


class Tail(nn.Module):
    mean: Tensor
    variance: Tensor

    def __init__(
        self, width: int, activation: str = "relu", norm: str = "none", dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.momentum, self.by_row, batch_norm = MOMENTUM, norm == "layer", norm == "batch"
        self.swish = activation == "swish"
        self.dropout = float(dropout)
        self.bias = nn.Parameter(torch.zeros(width))
        self.weight = nn.Parameter(torch.ones(width)) if batch_norm else None
        self.slope = nn.Parameter(torch.tensor([0.25])) if activation == "prelu" else None
        if batch_norm:
            self.register_buffer("mean", torch.zeros(width))
            self.register_buffer("variance", torch.ones(width))

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        if self.by_row:
            x = F.layer_norm(x, x.shape[1:], eps=EPSILON)
        if applies_to(x):
            return _Fused.apply(x, residual, self.bias, self.weight, self.slope, self)
        return self._in_torch(x) if residual is None else self._in_torch(x) + residual

    def _in_torch(self, x: Tensor) -> Tensor:
        if self.weight is None:
            x = x + self.bias
        else:
            running, measures = (self.mean, self.variance), self.measures(x)
            x = F.batch_norm(x, *running, self.weight, self.bias, measures, self.momentum, EPSILON)
        x = F.dropout(x, self.dropout, self.training)
        if self.slope is not None:
            return F.prelu(x, self.slope.to(x.dtype))
        return F.silu(x) if self.swish else F.relu(x)

    def measures(self, x: Tensor) -> bool:
        """Whether the batch's own statistics apply. One row has none, so it takes the running."""
        return self.training and len(x) > 1


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        residual: Tensor | None,
        bias: Tensor,
        weight: Tensor | None,
        slope: Tensor | None,
        tail: Tail,
    ) -> Tensor:
        values, out, measures = array(x), x.new_empty(x.shape), tail.measures(x)
        if weight is None:
            ctx.constants, ctx.share = kernels.only_bias(array(bias)), -1.0
        else:
            norm = array(bias), array(weight), tail.mean.numpy(), tail.variance.numpy()
            ctx.constants = kernels.normalisation(values, *norm, measures, tail.momentum)
            ctx.share = 1 / len(x) if measures else 0.0
        dropout = tail.dropout if tail.training else 0.0
        seed = int(torch.randint(2**32, ())) if dropout else 0
        ctx.settings = tail.swish, 0.0 if slope is None else slope.item(), dropout, seed
        ctx.save_for_backward(x)
        added = values[:0] if residual is None else array(residual)
        kernels.forward(
            values.ravel(), ctx.constants, ctx.settings, added.ravel(), out.numpy().ravel()
        )
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, out = array(ctx.saved_tensors[0]).ravel(), grad.new_empty(grad.shape)
        flat = array(grad).ravel(), out.numpy().ravel()
        by_weight, by_bias, by_slope = kernels.backward(
            x, ctx.constants, ctx.settings, ctx.share, *flat
        )
        _, adds, _, normalises, leaks, _ = ctx.needs_input_grad
        return (
            out,
            grad if adds else None,
            torch.from_numpy(by_bias),
            torch.from_numpy(by_weight) if normalises else None,
            torch.from_numpy(by_slope.sum(keepdims=True)) if leaks else None,
            None,
        )
