"""GINE's sum of messages, without a tensor for each arc."""

from dataclasses import dataclass
from typing import Any, Self

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from search.graph import Rows, Subgraph

Matrix = NDArray[np.float32]


@dataclass(frozen=True)
class Arcs:
    """The arcs into the first `rows` designs of a subgraph."""

    rows: int
    sources: Rows
    targets: Rows
    relations: Rows

    @classmethod
    def into(cls, subgraph: Subgraph, rows: int) -> Self:
        count = np.searchsorted(subgraph.targets, rows)
        columns = subgraph.sources, subgraph.targets, subgraph.relations
        return cls(rows, *(column[:count] for column in columns))


def gather(x: Tensor, relations: Tensor, arcs: Arcs) -> Tensor:
    """x[target] + the sum over its arcs of relu(x[source] + relations[arc's relation])."""
    return _Gather.apply(x.contiguous(), relations.contiguous(), arcs)


class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, relations: Tensor, arcs: Arcs) -> Tensor:
        out = x[: arcs.rows].clone()
        ctx.columns = arcs.sources, arcs.targets, arcs.relations
        ctx.save_for_backward(x, relations)
        _add_messages(*ctx.columns, *_arrays(x, relations, out))
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        by_x, by_relation = map(torch.zeros_like, ctx.saved_tensors)
        by_x[: len(grad)] = grad
        arrays = _arrays(*ctx.saved_tensors, grad.contiguous(), by_x, by_relation)
        _add_gradients(*ctx.columns, *arrays)
        return by_x, by_relation, None


def _arrays(*tensors: Tensor) -> list[Any]:
    return [tensor.detach().numpy() for tensor in tensors]


@numba.njit(cache=True)
def _add_messages(
    sources: Rows, targets: Rows, kinds: Rows, x: Matrix, relations: Matrix, out: Matrix
) -> None:
    for arc in range(len(sources)):
        source, target, kind = sources[arc], targets[arc], kinds[arc]
        for j in range(x.shape[1]):
            out[target, j] += max(x[source, j] + relations[kind, j], np.float32(0))


@numba.njit(cache=True)
def _add_gradients(
    sources: Rows,
    targets: Rows,
    kinds: Rows,
    x: Matrix,
    relations: Matrix,
    grad: Matrix,
    by_x: Matrix,
    by_relation: Matrix,
) -> None:
    for arc in range(len(sources)):
        source, target, kind = sources[arc], targets[arc], kinds[arc]
        for j in range(x.shape[1]):
            passed = grad[target, j] * np.float32(x[source, j] + relations[kind, j] > 0)
            by_x[source, j] += passed
            by_relation[kind, j] += passed
