"""What follows each linear map: a bias or batch norm, then dropout, then the activation."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models_zoo.nn.kernels import array
from models_zoo.nn.kernels import tail as kernels

EPSILON = 1e-5
MOMENTUM = 0.1


class Tail(nn.Module):
    mean: Tensor
    variance: Tensor

    def __init__(
        self, width: int, activation: str = "relu", batch_norm: bool = False, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.swish = activation == "swish"
        self.dropout = float(dropout)
        self.bias = nn.Parameter(torch.zeros(width))
        self.weight = nn.Parameter(torch.ones(width)) if batch_norm else None
        self.slope = nn.Parameter(torch.tensor([0.25])) if activation == "prelu" else None
        if batch_norm:
            self.register_buffer("mean", torch.zeros(width))
            self.register_buffer("variance", torch.ones(width))

    def forward(self, x: Tensor) -> Tensor:
        if x.is_cpu:
            return _Fused.apply(x, self.bias, self.weight, self.slope, self)
        return self.unfused(x)

    def unfused(self, x: Tensor) -> Tensor:
        if self.weight is None:
            x = x + self.bias
        else:
            running, measures = (self.mean, self.variance), self.measures(x)
            x = F.batch_norm(x, *running, self.weight, self.bias, measures, MOMENTUM, EPSILON)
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
        ctx: Any, x: Tensor, bias: Tensor, weight: Tensor | None, slope: Tensor | None, tail: Tail
    ) -> Tensor:
        values, out = array(x), x.new_empty(x.shape)
        centre, scale, shift = affine = np.zeros((3, x.shape[1]), np.float32)
        scale[:], shift[:] = 1, array(bias)
        ctx.measured, ctx.precision = tail.measures(x), None
        if weight is not None:
            mean, variance = array(tail.mean), array(tail.variance)
            if ctx.measured:
                mean, variance = kernels.batch_statistics(values, mean, variance, MOMENTUM)
            ctx.precision = (variance + EPSILON) ** -0.5
            centre[:], scale[:] = mean, array(weight) * ctx.precision
        dropout = tail.dropout if tail.training else 0.0
        seed = int(torch.randint(2**32, ())) if dropout else 0
        ctx.settings = tail.swish, 0.0 if slope is None else slope.item(), seed, dropout
        ctx.affine = affine
        ctx.save_for_backward(x)
        kernels.forward(values, affine, *ctx.settings, out.numpy())
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, out = array(ctx.saved_tensors[0]), grad.new_empty(grad.shape)
        sums = kernels.backward(x, ctx.affine, ctx.settings, array(grad), out.numpy())
        by_bias, by_scale, by_slope = sums
        by_weight = None
        if ctx.precision is not None:
            by_weight = torch.from_numpy(by_scale * ctx.precision)
            share = 1 / len(x) if ctx.measured else 0.0
            mean, tilt = by_bias * share, by_scale * ctx.precision**2 * share
            kernels.backward_through_norm(x, ctx.affine, mean, tilt, out.numpy())
        slope = torch.from_numpy(by_slope.sum(keepdims=True)) if ctx.needs_input_grad[3] else None
        return out, torch.from_numpy(by_bias), by_weight, slope, None
