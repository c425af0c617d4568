"""The structure that a network runs on, with all that can be worked out once."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, Self

import torch
from torch import Tensor

from models_zoo.nn.sparse import SparseMatrix, pointers

Norm = Literal["sum", "mean", "symmetric", "looped"]
"""How arcs are weighted. `looped` is `symmetric` with a self-loop counted in each degree."""


@dataclass
class Graph:
    """Undirected graphs without self-loops, side by side. Row i lists the arcs into node i."""

    indptr: Tensor
    sources: Tensor
    edge_features: Tensor
    starts: Tensor
    """Graph g holds the nodes from starts[g] up to starts[g + 1]."""
    _matrices: dict[Norm, SparseMatrix] = field(default_factory=dict, init=False)
    _edge_sums: dict[Norm, Tensor] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def degrees(self) -> Tensor:
        return self.indptr.diff()

    @cached_property
    def targets(self) -> Tensor:
        return torch.repeat_interleave(self.degrees, output_size=len(self.sources))

    @cached_property
    def owners(self) -> Tensor:
        """The graph of each node."""
        return torch.repeat_interleave(self.starts.diff(), output_size=len(self))

    @cached_property
    def readout(self) -> SparseMatrix:
        return SparseMatrix.summing(self.owners, len(self.starts) - 1)

    def adjacency(self, norm: Norm) -> SparseMatrix:
        if norm not in self._matrices:
            self._matrices[norm] = _adjacency(self.indptr, self.sources, norm)
        return self._matrices[norm]

    def edge_sums(self, norm: Norm) -> Tensor:
        """Each node's weighted sum of its arcs' features."""
        if norm not in self._edge_sums:
            arcs = torch.arange(len(self.sources), out=torch.empty_like(self.sources))
            incidence = SparseMatrix(self.indptr, arcs, self.adjacency(norm).values)
            self._edge_sums[norm] = incidence.times(self.edge_features)
        return self._edge_sums[norm]

    def induced(self, nodes: Tensor) -> Self:
        """The subgraph of those nodes, which are in ascending order."""
        numbers = self.sources.new_full((len(self),), -1)
        numbers[nodes] = torch.arange(len(nodes), device=nodes.device, dtype=numbers.dtype)
        sources, targets = (numbers.index_select(0, e) for e in (self.sources, self.targets))
        arcs = torch.nonzero(torch.minimum(sources, targets) >= 0).squeeze(1)
        return type(self)(
            pointers(targets.index_select(0, arcs), len(nodes)),
            sources.index_select(0, arcs),
            self.edge_features.index_select(0, arcs),
            torch.searchsorted(nodes, self.starts),
        )

    def contracted(self, clusters: Tensor, firsts: Tensor) -> Self:
        """Each cluster as one node; `firsts` are their lowest nodes. Merged arcs are averaged."""
        sources, targets = (clusters.index_select(0, e) for e in (self.sources, self.targets))
        arcs, count = torch.nonzero(sources != targets).squeeze(1), max(len(firsts), 1)
        keys = (targets * count + sources).index_select(0, arcs)
        pairs, merged, sizes = keys.unique(return_inverse=True, return_counts=True)
        features = self.edge_features.new_zeros(len(pairs), self.edge_features.shape[1])
        if features.numel():
            features.index_add_(0, merged, self.edge_features.index_select(0, arcs))
        return type(self)(
            pointers(pairs // count, len(firsts)).to(self.indptr.dtype),
            (pairs % count).to(self.sources.dtype),
            features / sizes[:, None],
            torch.searchsorted(firsts, self.starts),
        )


def _adjacency(indptr: Tensor, sources: Tensor, norm: Norm, flip: bool = False) -> SparseMatrix:
    """The pattern is symmetric, so a transpose needs only other values."""
    if norm == "sum":
        return SparseMatrix(indptr, sources, None)
    degrees = indptr.diff()
    scale = (degrees + 1 if norm == "looped" else degrees.clamp(1)) ** (
        -1.0 if norm == "mean" else -0.5
    )
    if flip:
        return SparseMatrix(indptr, sources, scale.index_select(0, sources))
    values = scale.repeat_interleave(degrees, output_size=len(sources))
    if norm == "mean":
        return SparseMatrix(
            indptr, sources, values, partial(_adjacency, indptr, sources, norm, True)
        )
    return SparseMatrix(indptr, sources, values.mul_(scale.index_select(0, sources)))
