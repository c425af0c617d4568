from typing import Any

import torch
from torch import Tensor, nn

from models_zoo.nn.sparse import SparseMatrix, dropped
from models_zoo.nn.tail import Tail


def weight(inputs: int, outputs: int) -> nn.Parameter:
    """A linear map, applied as x @ weight, and initialised as torch's own."""
    bound = max(inputs, 1) ** -0.5
    return nn.Parameter(torch.empty(inputs, outputs).uniform_(-bound, bound))


class Dense(nn.Module):
    """A linear map and its tail, which holds the bias."""

    def __init__(self, inputs: int, tail: Tail) -> None:
        super().__init__()
        self.weight = weight(inputs, len(tail.bias))
        self.tail = tail

    def forward(self, x: Tensor | SparseMatrix) -> Tensor:
        return self.tail(x @ self.weight)


class Input(Dense):
    """The first layer, often the costliest. Without dropout before it, its product in a
    validation of the whole graph is also that of the next training step.
    """

    validated: tuple[Tensor | SparseMatrix, Tensor] | None = None

    def __init__(self, inputs: int, tail: Tail, dropout: float) -> None:
        super().__init__(inputs, tail)
        self.dropout = dropout

    def forward(self, x: Tensor | SparseMatrix) -> Tensor:
        known, self.validated = self.validated, None
        if self.training and self.dropout:
            x = x.dropped(self.dropout) if isinstance(x, SparseMatrix) else dropped(x, self.dropout)
        if self.training and known and known[0] is x:
            return self.tail(_KnownProduct.apply(self.weight, *known))
        product = x @ self.weight
        # On a GPU, a replayed epoch would go on reading the product of the one recorded.
        if not self.training and not product.requires_grad and product.is_cpu:
            self.validated = x, product
        return self.tail(product)


class _KnownProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, x: Tensor | SparseMatrix, product: Tensor) -> Tensor:
        ctx.x = x
        return product

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return ctx.x.T @ grad, None, None
