"""Graph tasks: many graphs side by side in a batch."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets.graphs import Indices, Matrix, span_sizes, spans
from models_zoo.families.base import Batch
from models_zoo.families.messages import MessageFamily, size_of
from models_zoo.fingerprints import fingerprints
from models_zoo.nn.graph import Graph
from models_zoo.nn.hints import Wholes

SHUFFLES = 8
"""Each epoch deals the graphs into batches in one of this many ways, each collated only once."""
CACHE_BYTES = 2**28
EVALUATION_NODES = 4096
"""Batches of about this many nodes stay in the processor's cache."""


class GraphFamily(MessageFamily):
    def loader(self, examples: Indices) -> "GraphLoader":
        return GraphLoader(self, examples)

    def collate(self, examples: Indices, places: Indices) -> Batch:
        graphs, links, chosen = self.graphs, self.graphs.links, examples[places]
        nodes = graphs.nodes_of(chosen)
        arcs, degrees = spans(links.indptr, nodes), span_sizes(links.indptr, nodes)
        sources = links.indices[arcs] + np.repeat(np.arange(len(nodes)) - nodes, degrees)
        indptr = np.concatenate([[0], degrees.cumsum()])
        starts = np.concatenate([[0], span_sizes(graphs.starts, chosen).cumsum()])
        arrays = indptr.astype(np.int32), sources.astype(np.int32), self.edge_features[arcs], starts
        graph = Graph(*map(self.tensor, arrays))
        wholes = Wholes._make(self.inputs(each[chosen]) for each in self.wholes)
        return Batch((self.inputs(self.features[nodes]), graph, None, wholes), self.tensor(places))

    @cached_property
    def wholes(self) -> list[Matrix]:
        return [*self.featuriser.encode_wholes(self.graphs), fingerprints(self.graphs)]

    @property
    def collated_bytes(self) -> int:
        """About what one batch of everything takes, with its cached matrices."""
        structure = 128 * self.features.shape[0] + 16 * len(self.edge_features)
        return size_of(self.features) + self.edge_features.nbytes + structure


class GraphLoader:
    def __init__(self, family: GraphFamily, examples: Indices) -> None:
        self.family = family
        self.examples = examples
        self._room = CACHE_BYTES // max(family.collated_bytes, 1)
        self._deals: dict[tuple[int, int | None], dict[int, Batch]] = {}

    def shuffled(
        self,
        blueprint: GraphBlueprint,
        memory: float,
        rng: np.random.Generator,
        most: int | None = None,
    ) -> Iterator[Batch]:
        # Sizes are near equal: a small last batch would give batch norm poor statistics.
        count = -(-len(self.examples) // blueprint.batch_size)
        taken = most and -(-most // blueprint.batch_size)
        return self._batches(count, int(rng.integers(SHUFFLES)), rng.permutation(count)[:taken])

    def in_order(self, blueprint: GraphBlueprint, memory: float) -> Iterator[Batch]:
        nodes = span_sizes(self.family.graphs.starts, self.examples).sum()
        count = int(np.clip(nodes // EVALUATION_NODES, 1, len(self.examples)))
        return self._batches(count, None, np.arange(count))

    def _batches(self, count: int, shuffle: int | None, order: Indices) -> Iterator[Batch]:
        places = np.arange(len(self.examples))
        if shuffle is not None:
            np.random.default_rng(shuffle).shuffle(places)
        if len(self._deals) < self._room:
            self._deals.setdefault((count, shuffle), {})
        kept = self._deals.get((count, shuffle))
        for number in order.tolist():
            batch = kept.get(number) if kept else None
            batch = batch or self.family.collate(
                self.examples, places[_share(places, number, count)]
            )
            if kept is not None:
                kept[number] = batch
            yield batch


def _share(places: Indices, number: int, count: int) -> slice:
    return slice(len(places) * number // count, len(places) * (number + 1) // count)
