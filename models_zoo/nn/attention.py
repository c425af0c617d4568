"""Neighbours weighted by a softmax. Only a number is held for each arc."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from models_zoo.nn.arcs import in_parts
from models_zoo.nn.graph import Graph
from models_zoo.nn.kernels import applies_to, array
from models_zoo.nn.kernels.pairs import arc_products
from models_zoo.nn.sparse import SparseMatrix

SLOPE = 0.2


def attended(x: Tensor, as_source: Tensor, as_target: Tensor, graph: Graph) -> Tensor:
    """Each node attends to its neighbours and itself."""
    sources, targets = graph.sources, graph.targets
    own = F.leaky_relu(as_source + as_target, SLOPE)
    raw = F.leaky_relu(
        as_source.index_select(0, sources) + as_target.index_select(0, targets), SLOPE
    )
    top = own.detach().scatter_reduce(0, targets.long(), raw.detach(), "amax")
    own, shares = (own - top).exp(), (raw - top.index_select(0, targets)).exp()
    scale = own.index_add(0, targets, shares).reciprocal()
    shares = (shares * scale.index_select(0, targets)).to(x.dtype)
    return _Weighted.apply(x, shares, graph).addcmul((own * scale)[:, None].to(x.dtype), x)


class _Weighted(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weights: Tensor, graph: Graph) -> Tensor:
        ctx.graph = graph
        ctx.save_for_backward(x, weights)
        return SparseMatrix(graph.indptr, graph.sources, weights).times(x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        graph, (x, weights) = ctx.graph, ctx.saved_tensors
        transposed = SparseMatrix(graph.indptr, graph.sources, weights.index_select(0, graph.twins))
        if applies_to(x):
            by_weights = torch.empty_like(weights)
            structure = graph.indptr.numpy(), graph.sources.numpy()
            arc_products(*structure, array(x), array(grad), by_weights.numpy())
        else:
            by_weights = in_parts(
                graph, x.shape[1], lambda arcs: (arcs.at_sources(x) * arcs.at_targets(grad)).sum(1)
            )
        return transposed.times(grad), by_weights, None
