"""What the node and graph families share."""

from dataclasses import replace
from typing import ClassVar, Self

import torch
from scipy.sparse import csr_array
from torch import Tensor

from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets.graphs import Graphs, Indices, Matrix
from models_zoo.families.base import Family
from models_zoo.features import Featuriser
from models_zoo.manifest import Manifest
from models_zoo.nn.budget import matched_width
from models_zoo.nn.network import GraphNetwork, Shape
from models_zoo.nn.sparse import SparseMatrix

COSTS = {
    "gcn": (100, 1, 3),
    "gin": (200, 2, 3),
    "gat": (200, 1, 12),
    "gated": (400, 4, 25),
    "gine": (200, 2, 100),
    "directed": (100, 4, 250),
    "tag": (200, 4, 9),
}
"""Of a convolution's column: for each node, its linear maps, and for each arc."""


class MessageFamily(Family[Graphs, GraphBlueprint]):
    reference: ClassVar[GraphBlueprint]
    """The design whose parameter count all others are given."""

    def __init__(
        self, graphs: Graphs, featuriser: Featuriser, outputs: int, device: torch.device
    ) -> None:
        super().__init__(outputs, device)
        self.graphs, self.featuriser = graphs, featuriser
        self.features, self.edge_features = featuriser.encode(graphs)

    @classmethod
    def fitted(cls, inputs: Graphs, training: Indices, outputs: int, device: torch.device) -> Self:
        return cls(inputs, Featuriser.fit(inputs, training), outputs, device)

    @classmethod
    def restored(cls, inputs: Graphs, manifest: Manifest, device: torch.device) -> Self:
        assert manifest.preprocessing
        return cls(inputs, manifest.preprocessing, manifest.objective.outputs, device)

    @classmethod
    def empty_network(cls, blueprint: GraphBlueprint, manifest: Manifest) -> GraphNetwork:
        if not manifest.preprocessing or not manifest.width:
            raise ValueError("it has no width or no preprocessing")
        nodes, edges, *wholes = manifest.preprocessing.widths
        shape = Shape(nodes, edges, manifest.width, manifest.objective.outputs, *wholes)
        with torch.device("meta"):  # takes no memory until the weights are known to fit it
            return GraphNetwork(blueprint, shape)

    def network(
        self, blueprint: GraphBlueprint, training: Indices, answers: Tensor
    ) -> GraphNetwork:
        return GraphNetwork(blueprint, self.shape(blueprint)).to(self.device)

    def cost(self, blueprint: GraphBlueprint) -> float:
        """In multiplications of a dense product that would take as long."""
        width, nodes = blueprint.width or self.reference.width or 1, self.features.shape[0]
        # Matched widths all cost about the same, and are slow to work out for hundreds of designs.
        blueprint = (
            blueprint if blueprint.width else replace(blueprint, layers=self.reference.layers)
        )
        for_node, maps, for_arc = COSTS.get(blueprint.convolution, (100, 2, 3))
        layer = nodes * (for_node + maps * width) + for_arc * len(self.edge_features)
        dense = nodes * (blueprint.pre_layers * (100 + width) - width)
        return width * (size_of(self.features) / 4 + dense + blueprint.layers * layer)

    def record(self, blueprint: GraphBlueprint) -> dict[str, object]:
        return {"width": self.shape(blueprint).width, "preprocessing": self.featuriser}

    def shape(self, blueprint: GraphBlueprint) -> Shape:
        nodes, edges, *wholes = self.featuriser.widths
        return Shape(nodes, edges, matched_width(blueprint, self.reference), self.outputs, *wholes)

    def inputs(self, features: Matrix) -> Tensor | SparseMatrix:
        if isinstance(features, csr_array):
            return SparseMatrix.from_scipy(features, self.device)
        return self.tensor(features)


def size_of(features: Matrix) -> int:
    """In bytes. A sparse matrix has an index for each value, and a transpose."""
    return 4 * features.data.nbytes if isinstance(features, csr_array) else features.nbytes
