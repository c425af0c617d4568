from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar, Protocol, TypeVar

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from models_zoo.blueprint import Blueprint
from models_zoo.datasets.graphs import Graphs, Indices, Matrix
from models_zoo.errors import OutOfMemory
from models_zoo.features import Featuriser
from models_zoo.nn.budget import matched_width
from models_zoo.nn.graph import Graph
from models_zoo.nn.network import GraphNetwork, Shape
from models_zoo.nn.sparse import SparseMatrix
from models_zoo.runtime import within_memory

T = TypeVar("T")
SHRINKINGS = 3


@dataclass(frozen=True)
class Batch:
    features: Tensor | SparseMatrix
    graph: Graph
    nodes: Tensor | None
    """The nodes to answer for; None where the examples are whole graphs."""
    places: Tensor
    """Where the batch's examples stand among its loader's."""

    def logits(self, network: GraphNetwork) -> Tensor:
        return network(self.features, self.graph, self.nodes).float()


class Loader(Protocol):
    """The batches of a fixed list of examples. It may keep them from design to design."""

    def shuffled(
        self, blueprint: Blueprint, memory: float, rng: np.random.Generator
    ) -> Iterable[Batch]: ...

    def in_order(self, blueprint: Blueprint, memory: float) -> Iterable[Batch]: ...


class Family(ABC):
    reference: ClassVar[Blueprint]
    """The design whose parameter count all others are given."""

    def __init__(self, graphs: Graphs, featuriser: Featuriser, device: torch.device) -> None:
        self.graphs = graphs
        self.device = device
        self.features, self.edge_features = featuriser.encode(graphs)

    @abstractmethod
    def loader(self, examples: Indices) -> Loader: ...

    def whole_bytes(self, blueprint: Blueprint, training: bool = True) -> int:
        """About what one batch of all the data takes; zero if the family never uses one."""
        return 0

    def shrinking(self, blueprint: Blueprint, memory: float, work: Callable[[float], T]) -> T:
        """Does the work within that memory or, each time that the device has less, a quarter."""
        for _ in range(SHRINKINGS if self.whole_bytes(blueprint) else 0):
            with suppress(OutOfMemory), within_memory():
                return work(memory)
            memory = min(memory, self.whole_bytes(blueprint)) / 4
        with within_memory():
            return work(memory)

    def shape(self, blueprint: Blueprint) -> Shape:
        return Shape(
            inputs=self.features.shape[1],
            edge_inputs=self.edge_features.shape[1],
            width=matched_width(blueprint, self.reference),
            outputs=len(self.graphs.classes),
        )

    def tensor(self, array: np.ndarray | Matrix) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def inputs(self, features: Matrix) -> Tensor | SparseMatrix:
        if isinstance(features, csr_array):
            return SparseMatrix.from_scipy(features, self.device)
        return self.tensor(features)


def size_of(features: Matrix) -> int:
    """In bytes. A sparse matrix has an index for each value, and a transpose."""
    return 4 * features.data.nbytes if isinstance(features, csr_array) else features.nbytes
