"""Node tasks: the whole graph at once or, where that does not fit, samples of it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np
from torch import Tensor

from models_zoo.blueprints import GraphBlueprint
from models_zoo.blueprints.convolutions import CONVOLUTIONS
from models_zoo.datasets.graphs import Indices, span_sizes
from models_zoo.families.base import Batch
from models_zoo.families.messages import MessageFamily, size_of
from models_zoo.families.sampling import arcs_among, neighbourhood
from models_zoo.nn.graph import Graph
from models_zoo.nn.sparse import SparseMatrix

SEED_SHARE = 1 / 8
"""Of a sample's nodes, those that are answered for. The rest are their neighbours."""
LEAST_ROOM = 256


class NodeFamily(MessageFamily):
    stride = 4

    def loader(self, examples: Indices) -> "NodeLoader":
        return NodeLoader(self, examples)

    def whole_bytes(self, blueprint: GraphBlueprint, training: bool = True) -> int:
        shape, links = self.shape(blueprint), self.graphs.links
        widest = shape.width * (max(blueprint.layers, 1) if blueprint.connectivity == "cat" else 1)
        floats = 3 * widest + 5 * shape.width + 4 * shape.outputs  # in use at any one time
        if training:  # kept for the backward pass: each layer's input and what it makes of it
            made = CONVOLUTIONS[blueprint.convolution].kept_rows + (blueprint.norm == "layer")
            floats += blueprint.layers * ((widest + shape.width) // 2 + made * shape.width)
            floats += 2 * shape.width * (blueprint.pre_layers + blueprint.post_layers)
        data = size_of(self.features) + self.edge_features.nbytes + links.indices.nbytes
        for_arcs = {"gat": 12, "gine": 2 * widest, "directed": 4 * shape.width}
        arc_floats = for_arcs.get(blueprint.convolution, 0) * (blueprint.layers if training else 1)
        arc_floats += 16 * bool(arc_floats or blueprint.edge_dropout)  # for finding twins
        return data * (2 if blueprint.input_dropout else 1) + 4 * (
            floats * self.features.shape[0] + arc_floats * len(links.indices)
        )

    def repeats(self, blueprint: GraphBlueprint, most: int | None) -> bool:
        return not blueprint.edge_dropout and not (most and self.dwarfs(most))

    def dwarfs(self, seeds: int) -> bool:
        """Whether a sample round that many nodes saves more than it costs to draw."""
        return self.features.shape[0] > 3 * seeds / SEED_SHARE

    @cached_property
    def whole(self) -> tuple[Tensor | SparseMatrix, Graph]:
        links = self.graphs.links
        arrays = links.indptr, links.indices, self.edge_features, self.graphs.starts
        return self.inputs(self.features), Graph(*map(self.tensor, arrays))

    def part(self, nodes: Indices) -> tuple[Tensor | SparseMatrix, Graph]:
        links = self.graphs.links
        indptr, sources, arcs = arcs_among(links.indptr, links.indices, nodes)
        starts, degrees = np.array([0, len(nodes)]), span_sizes(links.indptr, nodes)
        arrays = indptr, sources, self.edge_features[arcs], starts, degrees
        return self.inputs(self.features[nodes]), Graph(*map(self.tensor, arrays))


class NodeLoader:
    def __init__(self, family: NodeFamily, examples: Indices) -> None:
        self.family = family
        self.examples = examples
        self._nodes, self._places = map(family.tensor, (examples, np.arange(len(examples))))

    def shuffled(
        self,
        blueprint: GraphBlueprint,
        memory: float,
        rng: np.random.Generator,
        most: int | None = None,
    ) -> Iterator[Batch]:
        if most is None or not self.family.dwarfs(most):
            return self._batches(blueprint, memory, rng, training=True)
        room = min(int(most / SEED_SHARE), self._room(blueprint, memory, training=True))
        return islice(self._samples(blueprint, room, rng, training=True), 1)

    def in_order(self, blueprint: GraphBlueprint, memory: float) -> Iterator[Batch]:
        return self._batches(blueprint, memory, np.random.default_rng(0), training=False)

    def _batches(
        self, blueprint: GraphBlueprint, memory: float, rng: np.random.Generator, training: bool
    ) -> Iterator[Batch]:
        family = self.family
        if family.whole_bytes(blueprint, training) <= memory:
            return iter([Batch((*family.whole, self._nodes), self._places)])
        vars(family).pop("whole", None)  # an earlier design may have left it on the device
        return self._samples(blueprint, self._room(blueprint, memory, training), rng, training)

    def _room(self, blueprint: GraphBlueprint, memory: float, training: bool) -> int:
        """Half the nodes that fit, as the last sample lives on while the next is drawn."""
        share = min(memory / self.family.whole_bytes(blueprint, training), 1)
        return max(int(self.family.features.shape[0] * share / 2), LEAST_ROOM)

    def _samples(
        self, blueprint: GraphBlueprint, room: int, rng: np.random.Generator, training: bool
    ) -> Iterator[Batch]:
        family, links, count = self.family, self.family.graphs.links, len(self.examples)
        order = rng.permutation(count) if training else np.arange(count)
        for places in np.array_split(order, -(-count // int(room * SEED_SHARE))):
            nodes = neighbourhood(links, self.examples[places], blueprint.hops, room, rng)
            seeds = family.tensor(np.arange(len(places)))
            yield Batch((*family.part(nodes), seeds), family.tensor(places))
