"""Layers that halve each graph."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from models_zoo.nn.dense import weight
from models_zoo.nn.graph import Graph
from models_zoo.nn.kernels.matching import greedy_matching
from models_zoo.nn.sparse import SparseMatrix


def ranking(scores: Tensor, groups: Tensor | None = None) -> Tensor:
    """Best first, group by group.

    Alike nodes must tie, or rounding errors would let a batch change a result.
    """
    keys = scores.detach().float().mul(-1e4).clamp_(-(2**38), 2**38).round_().long()
    return (keys if groups is None else keys.add_(groups, alpha=2**40)).argsort(stable=True)


class NodeSelection(nn.Module):
    """Keeps the better half of each graph, rounded up, gated by the nodes' scores."""

    def score(self, x: Tensor, graph: Graph) -> Tensor:
        raise NotImplementedError

    def forward(self, x: Tensor, graph: Graph) -> tuple[Tensor, Graph]:
        scores = self.score(x, graph)
        order = ranking(scores, graph.owners.long())
        middles = (graph.starts[:-1] + graph.starts[1:] + 1) // 2
        is_kept = torch.empty_like(order, dtype=torch.bool)
        is_kept[order] = torch.arange(len(x), device=x.device) < middles[graph.owners]
        kept = torch.nonzero(is_kept).squeeze(1)
        gates = scores.index_select(0, kept).tanh()
        return x.index_select(0, kept) * gates[:, None], graph.induced(kept)


class TopK(NodeSelection):
    """Gao and Ji (2019)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.direction = weight(width, 1)

    def score(self, x: Tensor, graph: Graph) -> Tensor:
        return (x @ (self.direction / self.direction.norm())).squeeze(1)


class SAG(NodeSelection):
    """Lee et al. (2019): scores from a graph convolution."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.message_and_root = weight(width, 2)
        self.bias = nn.Parameter(torch.zeros(1))

    def score(self, x: Tensor, graph: Graph) -> Tensor:
        message, root = (x @ self.message_and_root).split(1, dim=1)
        return (graph.adjacency @ message + root + self.bias).squeeze(1)


class PAN(NodeSelection):
    """Ma et al. (2020): features, and column sums of the matrix of paths of up to three steps."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.direction = weight(width, 1)
        self.blend = nn.Parameter(torch.full((2,), 0.5))
        self.energies = nn.Parameter(0.7 * torch.arange(4.0))

    def score(self, x: Tensor, graph: Graph) -> Tensor:
        adjacency, weights = graph.adjacency, (-self.energies).exp()

        def paths(vector: Tensor) -> Tensor:
            """The matrix times a vector. The matrix itself would be far denser than the graph."""
            total = weights[-1] * vector
            for step in weights[:-1].flip(0):
                total = adjacency @ total + step * vector
            return total

        scale = paths(weights.new_ones(len(x), 1)).rsqrt()
        centrality = scale * paths(scale)
        return (self.blend[0] * (x @ self.direction) + self.blend[1] * centrality).squeeze(1)


class EdgeContraction(nn.Module):
    """Diehl (2019): merges the ends of the best-scored edges that share no node."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # The paper scores both ends, but the target's share cancels in the softmax over its arcs.
        self.direction = weight(width, 1)

    def score(self, x: Tensor, graph: Graph) -> Tensor:
        raw = (x @ self.direction).float().squeeze(1).index_select(0, graph.sources)
        targets, zeros = graph.targets.long(), raw.new_zeros(len(x))
        top = zeros.scatter_reduce(0, targets, raw.detach(), "amax", include_self=False)
        shares = (raw - top.gather(0, targets)).exp()
        return shares / zeros.scatter_add(0, targets, shares).gather(0, targets) + 0.5

    def forward(self, x: Tensor, graph: Graph) -> tuple[Tensor, Graph]:
        scores = self.score(x, graph)
        arcs = (part.cpu().numpy() for part in (ranking(scores), graph.sources, graph.targets))
        matching = greedy_matching(*arcs, len(x))
        clusters, firsts, chosen = (torch.from_numpy(part).to(x.device) for part in matching)
        gates = torch.cat([scores.new_ones(1), scores]).gather(0, chosen + 1)
        merged = SparseMatrix.summing(clusters, len(firsts)) @ x
        return merged * gates[:, None], graph.contracted(clusters, firsts)


POOLINGS: dict[str, Callable[[int], nn.Module]] = {
    "topk": TopK,
    "sag": SAG,
    "pan": PAN,
    "edge": EdgeContraction,
}
