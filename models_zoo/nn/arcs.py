"""Messages that need a row for each arc, worked out a bounded number at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

from models_zoo.nn.graph import Graph

TABLE_SIZE = 2**26
"""The most elements of messages that are ever held at once."""


@dataclass(frozen=True)
class Arcs:
    """All those into a run of nodes."""

    graph: Graph
    nodes: slice
    span: slice

    def at_sources(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.graph.sources[self.span])

    def at_targets(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.graph.targets[self.span])

    def reduced(self, messages: Tensor, how: str) -> Tensor:
        indptr = self.graph.indptr[self.nodes.start : self.nodes.stop + 1] - self.span.start
        rows = torch.arange(len(messages), device=indptr.device, dtype=indptr.dtype)
        return F.embedding_bag(rows, messages, indptr, mode=how, include_last_offset=True)


def in_parts(graph: Graph, width: int, work: Callable[[Arcs], Tensor]) -> Tensor:
    """Where there are several parts, the backward pass works each out again."""
    step = max(TABLE_SIZE // width, 1)
    if len(graph.sources) <= step:
        return work(Arcs(graph, slice(0, len(graph)), slice(0, None)))
    parts = [
        Arcs(graph, slice(low, high), slice(first, end))
        for (low, first), (high, end) in pairwise(graph.cuts(step))
    ]
    return torch.cat(
        [checkpoint(work, part, use_reentrant=False, preserve_rng_state=False) for part in parts]
    )
