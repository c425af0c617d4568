"""The structure that a network runs on, with all that can be worked out once."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional as F

from models_zoo.nn.kernels import walks
from models_zoo.nn.sparse import SparseMatrix, pointers

Norm = Literal["sum", "mean", "symmetric", "looped sum", "looped symmetric"]
"""How arcs are weighted. A looped norm counts each node among its own neighbours."""


class Scales(NamedTuple):
    """An arc weighs left[target] * right[source], and a node's own message own[node]."""

    left: Tensor
    right: Tensor
    own: Tensor


class Incidence(NamedTuple):
    """The matrices that move rows from nodes to arcs, from arcs to nodes, and between twins."""

    from_sources: SparseMatrix
    into_targets: SparseMatrix
    from_twins: SparseMatrix


@dataclass
class Graph:
    """Undirected graphs without self-loops, side by side. Row i lists the arcs into node i."""

    indptr: Tensor
    sources: Tensor
    edge_features: Tensor
    starts: Tensor
    """Graph g holds the nodes from starts[g] up to starts[g + 1]."""
    full_degrees: Tensor | None = None
    """For a sample of a larger graph, the degrees there. Sums are scaled up to match."""
    _scales: dict[Norm, Scales] = field(default_factory=dict, init=False)
    _edge_sums: dict[Norm, Tensor] = field(default_factory=dict, init=False)
    _cuts: dict[int, list[tuple[int, int]]] = field(default_factory=dict, init=False)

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

    @cached_property
    def adjacency(self) -> SparseMatrix:
        return SparseMatrix(self.indptr, self.sources, None)

    @cached_property
    def twins(self) -> Tensor:
        """For each arc, the one that goes the other way."""
        sources, targets = self.sources.long(), self.targets.long()
        twins, backwards = torch.empty_like(sources), (sources * len(self) + targets).argsort()
        twins[(targets * len(self) + sources).argsort()] = backwards
        return twins.to(self.sources.dtype)

    @cached_property
    def incidence(self) -> Incidence:
        indptr, sources, targets, twins = self.indptr, self.sources, self.targets, self.twins
        each = torch.arange(len(sources) + 1, device=sources.device, dtype=sources.dtype)
        return Incidence(
            SparseMatrix(each, sources, None, lambda: SparseMatrix(indptr, twins, None)),
            SparseMatrix(indptr, each[:-1], None, lambda: SparseMatrix(each, targets, None)),
            SparseMatrix(each, twins, None),
        )

    @cached_property
    def returns(self) -> Tensor:
        arrays = (part.cpu().numpy() for part in (self.indptr, self.sources, self.starts))
        return torch.from_numpy(walks.returns(*arrays)).to(self.indptr.device)

    def read_out(self, x: Tensor, how: str) -> Tensor:
        """A row for each graph, of zeros if it has no nodes."""
        if how == "max":
            bags = self.readout.indices, x.contiguous(), self.readout.indptr
            return F.embedding_bag(*bags, mode="max", include_last_offset=True)
        sums = self.readout @ x
        return sums if how == "sum" else sums / self.starts.diff().clamp(1)[:, None]

    def scales(self, norm: Norm) -> Scales:
        if norm not in self._scales:
            looped, present = norm.startswith("looped"), self.degrees.clamp(1).float()
            full = self.degrees if self.full_degrees is None else self.full_degrees
            degrees = full.clamp(1).float()
            left = right = torch.ones_like(present)
            if norm == "mean":
                left = 1 / degrees
            elif norm.endswith("symmetric"):
                left = right = (full + 1.0 if looped else degrees).rsqrt()
            self._scales[norm] = Scales(left * (degrees / present), right, left * right * looped)
        return self._scales[norm]

    def edge_sums(self, norm: Norm) -> Tensor:
        """Each node's weighted sum of its arcs' features."""
        if norm not in self._edge_sums:
            left, right, _ = self.scales(norm)
            arcs = torch.arange(len(self.sources), out=torch.empty_like(self.sources))
            incidence = SparseMatrix(self.indptr, arcs, right.index_select(0, self.sources))
            self._edge_sums[norm] = left[:, None] * incidence.times(self.edge_features)
        return self._edge_sums[norm]

    def cuts(self, arcs: int) -> list[tuple[int, int]]:
        """(row, first arc) at both ends, and about every so many arcs between."""
        if arcs not in self._cuts:
            indptr = self.indptr.cpu().numpy()
            rows = {0, len(self), *indptr.searchsorted(range(0, indptr[-1], arcs)).tolist()}
            self._cuts[arcs] = [(row, int(indptr[row])) for row in sorted(rows)]
        return self._cuts[arcs]

    def thinned(self, rate: float) -> Self:
        """Without a random share of the edges (Rong et al. 2020)."""
        draws = torch.rand(len(self.sources), device=self.sources.device)
        # The sum of two uniform draws, taken modulo one, is uniform, and the same for twins.
        is_kept = (draws + draws.index_select(0, self.twins)).frac_() >= rate
        arcs = torch.nonzero(is_kept).squeeze(1)
        return type(self)(
            torch.searchsorted(arcs, self.indptr).to(self.indptr.dtype),
            self.sources.index_select(0, arcs),
            self.edge_features.index_select(0, arcs),
            self.starts,
            self.degrees if self.full_degrees is None else self.full_degrees,
        )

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
