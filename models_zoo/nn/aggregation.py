"""Gathers neighbours' messages. Memory grows with nodes x width, never with edges x width."""

from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from models_zoo.nn.graph import Graph, Norm
from models_zoo.nn.kernels import array
from models_zoo.nn.kernels import maximum as kernels

Aggregation = Norm | Literal["max"]


def aggregate(x: Tensor, graph: Graph, how: Aggregation, edge_weight: Tensor | None) -> Tensor:
    """Of the messages x[source] + edge_features[arc] @ edge_weight. Zero where there are none."""
    if how == "max":
        if x.is_cpu:
            return _Maximum.apply(x, edge_weight, graph)
        return unfused_maximum(x, graph, edge_weight)
    out = graph.adjacency(how) @ x
    # Sums are linear, so the features can be added up before they are widened.
    return out if edge_weight is None else add_product(out, graph.edge_sums(how), edge_weight)


def add_product(total: Tensor, x: Tensor, weight: Tensor) -> Tensor:
    """total + x @ weight, in place. Autocast leaves in-place operations to their callers."""
    return total.addmm_(x.to(total.dtype), weight.to(total.dtype))


def unfused_maximum(x: Tensor, graph: Graph, edge_weight: Tensor | None) -> Tensor:
    table, rows = x, graph.sources
    if edge_weight is not None:
        table = add_product(x.index_select(0, rows), graph.edge_features, edge_weight)
        rows = torch.arange(len(rows), out=torch.empty_like(rows))
    return F.embedding_bag(rows, table, graph.indptr, mode="max", include_last_offset=True)


class _Maximum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, edge_weight: Tensor | None, graph: Graph) -> Tensor:
        out, ctx.won = x.new_empty(x.shape), x.new_empty(x.shape, dtype=torch.int32).numpy()
        weight = array(x[:0] if edge_weight is None else edge_weight)
        edges = array(graph.edge_features[:, : len(weight)])
        ctx.arcs = indptr, sources, _ = array(graph.indptr), array(graph.sources), edges
        kernels.forward(indptr, sources, array(x), edges, weight, out.numpy(), ctx.won)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor | None, None]:
        by_x = grad.new_zeros(grad.shape)
        by_weight = grad.new_zeros(grad.shape[1], ctx.arcs[2].shape[1])
        kernels.backward(*ctx.arcs, ctx.won, array(grad), by_x.numpy(), by_weight.numpy())
        return by_x, by_weight.T if ctx.needs_input_grad[1] else None, None
