import torch
from torch import Tensor, nn

from models_zoo.nn.sparse import SparseMatrix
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
