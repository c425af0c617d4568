"""What the node and graph families share."""

from typing import Self

import torch
from scipy.sparse import csr_array
from torch import Tensor

from models_zoo.blueprints import GraphBlueprint
from models_zoo.blueprints.graph import REFERENCES
from models_zoo.datasets.graphs import Graphs, Indices, Matrix
from models_zoo.families.base import Family
from models_zoo.features import Featuriser
from models_zoo.manifest import Manifest
from models_zoo.nn.budget import matched_width
from models_zoo.nn.network import GraphNetwork, Shape
from models_zoo.nn.sparse import SparseMatrix
from models_zoo.optimisation import GraphDescent


class MessageFamily(Family[Graphs, GraphBlueprint]):
    descent = GraphDescent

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

    def network(self, blueprint: GraphBlueprint) -> GraphNetwork:
        return GraphNetwork(blueprint, self.shape(blueprint)).to(self.device)

    def cost(self, blueprint: GraphBlueprint) -> float:
        sizes = self.features.shape[0], len(self.edge_features), size_of(self.features) / 4
        return blueprint.cost(self.graphs.level, *sizes)

    def record(self, blueprint: GraphBlueprint) -> dict[str, object]:
        return {"width": self.shape(blueprint).width, "preprocessing": self.featuriser}

    def shape(self, blueprint: GraphBlueprint) -> Shape:
        nodes, edges, *wholes = self.featuriser.widths
        width = matched_width(blueprint, REFERENCES[self.graphs.level])
        return Shape(nodes, edges, width, self.outputs, *wholes)

    def inputs(self, features: Matrix) -> Tensor | SparseMatrix:
        if isinstance(features, csr_array):
            return SparseMatrix.from_scipy(features, self.device)
        return self.tensor(features)


def size_of(features: Matrix) -> int:
    """In bytes. A sparse matrix has an index for each value, and a transpose."""
    return 4 * features.data.nbytes if isinstance(features, csr_array) else features.nbytes
