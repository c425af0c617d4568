"""Node classification: the whole graph at once."""

from functools import cached_property

import numpy as np
from torch import Tensor

from models_zoo.blueprint import Blueprint
from models_zoo.datasets.graphs import Indices
from models_zoo.families.base import Batch, Family
from models_zoo.nn.graph import Graph
from models_zoo.nn.sparse import SparseMatrix


class NodeFamily(Family):
    reference = Blueprint(layers=3, width=64)

    def loader(self, examples: Indices) -> "NodeLoader":
        return NodeLoader(self, examples)

    @cached_property
    def whole(self) -> tuple[Tensor | SparseMatrix, Graph]:
        links = self.graphs.links
        arrays = links.indptr, links.indices, self.edge_features, self.graphs.starts
        return self.inputs(self.features), Graph(*map(self.tensor, arrays))


class NodeLoader:
    def __init__(self, family: NodeFamily, examples: Indices) -> None:
        self.family = family
        self.examples = examples

    @cached_property
    def _whole(self) -> Batch:
        nodes, places = map(self.family.tensor, (self.examples, np.arange(len(self.examples))))
        return Batch(*self.family.whole, nodes, places)

    def shuffled(self, blueprint: Blueprint, rng: np.random.Generator) -> list[Batch]:
        return [self._whole]

    def in_order(self, blueprint: Blueprint) -> list[Batch]:
        return [self._whole]
