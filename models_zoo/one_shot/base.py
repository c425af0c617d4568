import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np
import torch
from torch import Tensor

from models_zoo.blueprints import GraphBlueprint, sharing
from models_zoo.blueprints.graph import REFERENCES
from models_zoo.errors import TrainingError
from models_zoo.families.base import Batch
from models_zoo.families.messages import MessageFamily
from models_zoo.nn.supernet import Shares, Supernet
from models_zoo.optimisation import Adam
from models_zoo.runtime import usable_memory
from models_zoo.training import Trainer
from search import Space

Beliefs = dict[str, list[float]]
EXAMPLES = 1024
"""The most graphs that an epoch trains on."""
MAX_GRADIENT = 5.0


class Method(ABC):
    """The weights learn on the training part, and the choices on the validation part."""

    paths = 1
    """About how many designs' memory a pass takes."""
    has_stalled = False

    def __init__(self, trainer: Trainer, space: Space, seed: int, share: float) -> None:
        family = trainer.family
        assert isinstance(family, MessageFamily)
        torch.manual_seed(seed)
        self.trainer, self.rng = trainer, np.random.default_rng(seed)
        self.options, level = sharing.options(space), family.graphs.level
        tuned: dict[str, Any] = {a.name: a.values for a in space.axes if a.name in sharing.TUNED}
        middling = {name: sorted(values)[len(values) // 2] for name, values in tuned.items()}
        layers = max(self.options["layers"])
        self.blueprint: GraphBlueprint = replace(REFERENCES[level], layers=layers, **middling)
        self.network = Supernet(family.shape(self.blueprint), self.options).to(family.device)
        rate = torch.tensor(self.blueprint.lr, device=family.device)
        self.optimiser = Adam(list(self.network.parameters()), rate, self.blueprint.weight_decay)
        self.memory = usable_memory(family.device, share) / self.paths
        self._valid_answers = family.tensor(trainer.objective.encode(trainer.validation_answers))
        self._validations = self._endless_validation()

    @abstractmethod
    def step(self, batch: Batch) -> tuple[float, float]:
        """Learns from a batch, and returns the training loss and the validation loss."""

    @abstractmethod
    def review(self, validation_loss: float) -> Beliefs:
        """What the method favours after an epoch with that loss."""

    def search(self, epochs: int, deadline: float, on_epoch: Callable[[Any], None]) -> Beliefs:
        for number in range(1, epochs + 1):
            losses = []
            for batch in self._batches(self.trainer.training):
                losses.append(self.step(batch))
                if time.time() > deadline:
                    break
            loss, validation = map(median, zip(*losses, strict=True))
            if not math.isfinite(loss + validation):
                raise TrainingError(
                    "The supernet's loss turned NaN. A lower learning rate may help."
                )
            beliefs = self.review(validation)
            figures = {"epoch": number, "loss": loss, "validation_loss": validation}
            on_epoch(figures | {"beliefs": beliefs})
            if self.has_stalled or time.time() > deadline:
                break
        return beliefs

    def learn_weights(self, batch: Batch, shares: Shares) -> float:
        self.optimiser.zero_grad()
        logits = self.network(batch.arguments, shares, self.blueprint.dropout)
        loss = self.trainer.objective.loss(logits, self.trainer.training_answers[batch.places])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT)
        self.optimiser.step()
        return loss.item()

    def validation_loss(self, batch: Batch, shares: Shares) -> Tensor:
        logits = self.network(batch.arguments, shares, 0)
        return self.trainer.objective.loss(logits, self._valid_answers[batch.places])

    def next_validation(self) -> Batch:
        return next(self._validations)

    def _endless_validation(self) -> Iterator[Batch]:
        while True:
            yield from self._batches(self.trainer.validation)

    def _batches(self, loader: Any) -> Iterable[Batch]:
        return loader.shuffled(self.blueprint, self.memory, self.rng, EXAMPLES)
