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
from models_zoo.optimisation import Descent
from models_zoo.runtime import usable_memory, within_memory
from search.course import Course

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


@torch.no_grad()
def evaluate(network: Network, batches: Iterable[Batch]) -> Tensor:
    network.eval()
    return torch.cat([batch.logits(network) for batch in batches])


class Loader(Protocol):
    """The batches of a fixed list of examples. It may keep them from design to design."""

    def shuffled(
        self, blueprint: Any, memory: float, rng: np.random.Generator, most: int | None = None
    ) -> Iterable[Batch]:
        """Where there are far more examples than `most`, only about that many."""

    def in_order(self, blueprint: Any, memory: float) -> Iterable[Batch]: ...


class Family(ABC, Generic[Data, Plan]):
    """Holds one data set's inputs, ready for a device."""

    descent: Callable[[Network, Any, Course, torch.device], Descent]
    stride = 1
    """Where weights are averaged, the epochs from one validation to the next."""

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
    def network(self, blueprint: Plan) -> Network: ...

    def prime(
        self,
        network: Any,
        blueprint: Plan,
        training: Indices,
        answers: Tensor,
        most: int | None,
        deadline: float,
    ) -> None:
        """Fits what is better fitted directly, before epochs of `most` of those examples."""

    @abstractmethod
    def record(self, blueprint: Plan) -> dict[str, Any]:
        """The family's own fields of a manifest."""

    @abstractmethod
    def loader(self, examples: Indices) -> Loader: ...

    def whole_bytes(self, blueprint: Plan, training: bool = True) -> int:
        """About what one batch of all the data takes; zero if the family never uses one."""
        return 0

    def repeats(self, blueprint: Plan, most: int | None) -> bool:
        """Whether every epoch on at most that many examples has tensors of the same shapes."""
        return False

    def cost(self, blueprint: Plan) -> float:
        """Of an epoch, in any unit. Unlike a time, it is the same whenever a search is repeated."""
        return 1

    def shrinking(self, blueprint: Plan, memory: float, work: Callable[[float], T]) -> T:
        """Does the work within that memory or, each time that the device has less, a quarter."""
        for _ in range(SHRINKINGS if self.whole_bytes(blueprint) else 0):
            with suppress(OutOfMemory), within_memory():
                return work(memory)
            memory = min(memory, self.whole_bytes(blueprint)) / 4
        with within_memory():
            return work(memory)

    def logits(self, blueprint: Plan, network: Network, loader: Loader) -> Tensor:
        def within(memory: float) -> Tensor:
            return evaluate(network, loader.in_order(blueprint, memory))

        return self.shrinking(blueprint, usable_memory(self.device), within)

    def tensor(self, array: np.ndarray | Matrix) -> Tensor:
        return torch.as_tensor(array, device=self.device)
