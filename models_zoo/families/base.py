from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np
import torch
from torch import Tensor

from models_zoo.blueprints import Blueprint
from models_zoo.datasets.graphs import Indices, Matrix
from models_zoo.errors import OutOfMemory
from models_zoo.manifest import Manifest
from models_zoo.nn.base import Network
from models_zoo.runtime import within_memory

T = TypeVar("T")
Data = TypeVar("Data")
Plan = TypeVar("Plan", bound=Blueprint)
SHRINKINGS = 3


@dataclass(frozen=True)
class Batch:
    arguments: tuple[Any, ...]
    """What the family's network takes."""
    places: Tensor
    """Where the batch's examples stand among its loader's."""

    def logits(self, network: Network) -> Tensor:
        return network(*self.arguments).float()


class Loader(Protocol):
    """The batches of a fixed list of examples. It may keep them from design to design."""

    def shuffled(
        self, blueprint: Any, memory: float, rng: np.random.Generator
    ) -> Iterable[Batch]: ...

    def in_order(self, blueprint: Any, memory: float) -> Iterable[Batch]: ...


class Family(ABC, Generic[Data, Plan]):
    """Holds one data set's inputs, ready for a device."""

    def __init__(self, outputs: int, device: torch.device) -> None:
        self.outputs = outputs
        self.device = device

    @classmethod
    @abstractmethod
    def fitted(cls, inputs: Data, training: Indices, outputs: int, device: torch.device) -> Self:
        """To train on. Whatever is fitted sees only the training examples."""

    @classmethod
    @abstractmethod
    def restored(cls, inputs: Data, manifest: Manifest, device: torch.device) -> Self:
        """To predict for, prepared as the model's training data was."""

    @classmethod
    @abstractmethod
    def empty_network(cls, blueprint: Plan, manifest: Manifest) -> Network:
        """For a model's weights to be loaded into."""

    @abstractmethod
    def network(self, blueprint: Plan, training: Indices, answers: Tensor) -> Network:
        """As it is when its training on those examples begins."""

    @abstractmethod
    def record(self, blueprint: Plan) -> dict[str, Any]:
        """The family's own fields of a manifest."""

    @abstractmethod
    def loader(self, examples: Indices) -> Loader: ...

    def whole_bytes(self, blueprint: Plan, training: bool = True) -> int:
        """About what one batch of all the data takes; zero if the family never uses one."""
        return 0

    def shrinking(self, blueprint: Plan, memory: float, work: Callable[[float], T]) -> T:
        """Does the work within that memory or, each time that the device has less, a quarter."""
        for _ in range(SHRINKINGS if self.whole_bytes(blueprint) else 0):
            with suppress(OutOfMemory), within_memory():
                return work(memory)
            memory = min(memory, self.whole_bytes(blueprint)) / 4
        with within_memory():
            return work(memory)

    def tensor(self, array: np.ndarray | Matrix) -> Tensor:
        return torch.as_tensor(array, device=self.device)
