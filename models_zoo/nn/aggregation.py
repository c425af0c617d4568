"""Gathers neighbours' messages. Memory grows with nodes x width, never with edges x width."""

from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from models_zoo.nn.arcs import Arcs, in_parts
from models_zoo.nn.graph import Graph, Norm
from models_zoo.nn.kernels import applies_to, array, maximum
from models_zoo.nn.kernels.lanes import PART
from models_zoo.nn.kernels.sums import neighbour_sums

Aggregation = Norm | Literal["max"]


def aggregate(
    x: Tensor, graph: Graph, how: Aggregation, edge_weight: Tensor | None, rooted: bool = False
) -> Tensor:
    """Of the messages x[source] + edge_features[arc] @ edge_weight. Zero where there are none.

    If `rooted`, as it must be for max, the messages are only the first half of x, and the second
    is added to the result. One wide product thus does the work of two narrow ones.
    """
    fused = applies_to(x) and x.shape[1] >= (2 * PART if rooted else PART)
    if how == "max":
        return (_Maximum.apply if fused else _maximum)(x, edge_weight, graph)
    out = (_Sums.apply if fused else _sums)(x, graph, how, rooted)
    # Sums are linear, so the features can be added up before they are widened.
    return out if edge_weight is None else add_product(out, graph.edge_sums(how), edge_weight)


def add_product(total: Tensor, x: Tensor, weight: Tensor) -> Tensor:
    """total + x @ weight, in place. Autocast leaves in-place operations to their callers."""
    return total.addmm_(x.to(total.dtype), weight.to(total.dtype))


def _sums(x: Tensor, graph: Graph, norm: Norm, rooted: bool) -> Tensor:
    left, right, own = (scale[:, None].to(x.dtype) for scale in graph.scales(norm))
    messages, rest = x.chunk(2, dim=1) if rooted else (x, own * x)
    return rest.addcmul(left, graph.adjacency @ (right * messages))


def _maximum(x: Tensor, edge_weight: Tensor | None, graph: Graph) -> Tensor:
    messages, root = x.chunk(2, dim=1)
    if edge_weight is None:
        bags = graph.sources, messages.contiguous(), graph.indptr
        return root + F.embedding_bag(*bags, mode="max", include_last_offset=True)

    def largest(arcs: Arcs) -> Tensor:
        table = add_product(arcs.at_sources(messages), graph.edge_features[arcs.span], edge_weight)
        return arcs.reduced(table, "max")

    return root + in_parts(graph, messages.shape[1], largest)


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, graph: Graph, norm: Norm, rooted: bool) -> Tensor:
        out = x.new_empty(len(x), x.shape[1] // 2 if rooted else x.shape[1])
        ctx.arcs, ctx.shape = (graph.indptr.numpy(), graph.sources.numpy()), x.shape
        ctx.scales = [scale.numpy() for scale in graph.scales(norm)]
        neighbour_sums(*ctx.arcs, array(x), *ctx.scales, out.numpy())
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
        (left, right, own), out = ctx.scales, grad.new_empty(ctx.shape)
        # The arcs are symmetric, so the transpose only swaps the scales.
        neighbour_sums(*ctx.arcs, array(grad), right, left, own, out.numpy())
        return out, None, None, None


class _Maximum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, edge_weight: Tensor | None, graph: Graph) -> Tensor:
        out = x.new_empty(len(x), x.shape[1] // 2)
        ctx.won = np.empty((len(x) * x.requires_grad, out.shape[1]), np.float32)
        weight = array(out[:0] if edge_weight is None else edge_weight)
        edges = array(graph.edge_features[:, : len(weight)])
        ctx.arcs = graph.indptr.numpy(), graph.sources.numpy(), edges
        maximum.forward(*ctx.arcs, array(x), weight, out.numpy(), ctx.won)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor | None, None]:
        if ctx.won.shape != grad.shape:
            raise RuntimeError("Max aggregation needs messages that take gradients.")
        (indptr, sources, edges), (rows, width), incoming = ctx.arcs, grad.shape, array(grad)
        by_x, by_weight = grad.new_empty(rows, 2 * width), None
        maximum.backward(indptr, sources, ctx.won, incoming, by_x.numpy())
        if ctx.needs_input_grad[1]:
            by_weight = grad.new_empty(edges.shape[1], width)
            maximum.weight_gradient(indptr, edges, ctx.won, incoming, by_weight.numpy())
        return by_x, by_weight, None
