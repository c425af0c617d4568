"""Messages that pass a gate, which both ends of their arc set for each column."""

from typing import Any

import torch
from torch import Tensor

from models_zoo.nn.arcs import Arcs, in_parts
from models_zoo.nn.graph import Graph
from models_zoo.nn.kernels import applies_to, array, pairs

LIMIT = 40
"""On a gate's input from either end, so that the product of their exponentials stays finite."""


def gated_sums(messages: Tensor, keys: Tensor, queries: Tensor, graph: Graph) -> Tensor:
    """Of sigmoid(keys[target] + queries[source]) * messages[source]."""
    if applies_to(messages):
        return _Gated.apply(messages, keys, queries, graph)

    def sums(arcs: Arcs) -> Tensor:
        gates = (arcs.at_targets(keys) + arcs.at_sources(queries)).sigmoid()
        return arcs.reduced(gates * arcs.at_sources(messages), "sum")

    return in_parts(graph, messages.shape[1], sums)


class _Gated(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, messages: Tensor, keys: Tensor, queries: Tensor, graph: Graph) -> Tensor:
        odds = (array(end.clamp(-LIMIT, LIMIT).neg_().exp_()) for end in (keys, queries))
        ctx.arrays = graph.indptr.numpy(), graph.sources.numpy(), array(messages), *odds
        out = messages.new_zeros(messages.shape)
        pairs.gated_forward(*ctx.arrays, out.numpy())
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        outs = [grad.new_zeros(grad.shape) for _ in range(3)]
        pairs.gated_backward(*ctx.arrays, array(grad), *(out.numpy() for out in outs))
        return *outs, None
