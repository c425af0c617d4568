from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from models_zoo.nn.kernels import applies_to, array
from models_zoo.nn.kernels import lengths as kernels


def unit_rows(x: Tensor) -> Tensor:
    return _UnitRows.apply(x) if applies_to(x) else F.normalize(x)


class _UnitRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        out, ctx.scales = x.new_empty(x.shape), x.new_empty(len(x)).numpy()
        kernels.forward(array(x), ctx.scales, out.numpy())
        ctx.save_for_backward(out)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        out = grad.new_empty(grad.shape)
        kernels.backward(array(ctx.saved_tensors[0]), ctx.scales, array(grad), out.numpy())
        return out
