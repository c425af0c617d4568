"""The one training loop. It is never shown a test label."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models_zoo.blueprints import Blueprint
from models_zoo.datasets import Dataset
from models_zoo.datasets.splits import TRAIN, VALID
from models_zoo.errors import TrainingError
from models_zoo.families import Batch, family_for
from models_zoo.metrics import METRICS
from models_zoo.nn.base import Network
from models_zoo.objectives import objective_for
from models_zoo.optimisation import Descent
from models_zoo.replay import Replay
from models_zoo.runtime import usable_memory

REPLAY_BYTES = 2**29
"""Above this, launching kernels is a small part of an epoch."""


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    score: float
    validation_loss: float
    hits: NDArray[np.bool_]


@dataclass(frozen=True)
class Outcome:
    """A design at its best validation epoch."""

    best: Epoch
    weights: dict[str, Tensor]
    parameters: int
    sampled: bool
    """Whether it trained on sampled neighbourhoods, as it did not fit the device whole."""


class Trainer:
    """Holds a data set on a device, and trains one design after another on it."""

    def __init__(self, dataset: Dataset, device: str = "cpu", bfloat16: bool = False) -> None:
        self.bfloat16 = bfloat16
        self.examples, valid = dataset.part(TRAIN), dataset.part(VALID)
        answers = dataset.targets.values[self.examples]
        self.metric = METRICS[dataset.metric]
        self.objective = objective_for(answers, len(dataset.targets.classes), dataset.metric)
        self.family = family_for(dataset.inputs.level).fitted(
            dataset.inputs, self.examples, self.objective.outputs, torch.device(device)
        )
        self.training, self.validation = map(self.family.loader, (self.examples, valid))
        self.training_answers = self.family.tensor(self.objective.encode(answers))
        self.validation_answers = dataset.targets.values[valid]

    def train(
        self,
        blueprint: Blueprint,
        epochs: int,
        seed: int,
        on_epoch: Callable[[Epoch], None] = lambda epoch: None,
        deadline: float = math.inf,
        share: float = 1.0,
    ) -> Outcome:
        """Past the deadline, a Unix time, no batch starts. `share` is of the device's memory."""

        def within(memory: float) -> Outcome:
            run, outcome = Run(self, blueprint, epochs, seed, memory, deadline), None
            for number in range(1, epochs + 1):
                epoch = run.epoch(number)
                on_epoch(epoch)
                if outcome is None or self._merit(epoch) > self._merit(outcome.best):
                    weights = run.network.weights()
                    outcome = Outcome(epoch, weights, run.network.size, run.samples)
                if time.time() > deadline:
                    break
            assert outcome is not None
            return outcome

        return self.family.shrinking(blueprint, usable_memory(self.family.device, share), within)

    def _merit(self, epoch: Epoch) -> tuple[float, float]:
        return self.metric.sign * epoch.score, -epoch.validation_loss


class Run:
    """One design in training."""

    def __init__(
        self,
        trainer: Trainer,
        blueprint: Blueprint,
        epochs: int,
        seed: int,
        memory: float = math.inf,
        deadline: float = math.inf,
    ) -> None:
        torch.manual_seed(seed)
        self.rng = np.random.default_rng(seed)
        self.trainer, self.blueprint = trainer, blueprint
        self.memory, self.deadline = memory, deadline
        family, device = trainer.family, trainer.family.device
        self.network = family.network(blueprint, trainer.examples, trainer.training_answers)
        needed = family.whole_bytes(blueprint)
        self.samples = needed > memory
        replays = device.type == "cuda" and 0 < needed < min(REPLAY_BYTES, memory / 3)
        self.replay = Replay[tuple[Tensor, Tensor]](device) if replays else None
        self.descent = Descent(self.network, blueprint, epochs, device, capturable=replays)

    def epoch(self, number: int) -> Epoch:
        trainer, answers = self.trainer, self.trainer.validation_answers
        mean_loss, logits = self.replay(self.on_device) if self.replay else self.on_device()
        loss, found = mean_loss.item(), trainer.objective.decode(logits)
        if not math.isfinite(loss) or not np.isfinite(found).all():
            raise TrainingError("The loss turned NaN. A lower learning rate may help.")
        score = trainer.metric.score(answers, found)
        self.descent.end_epoch(number, trainer.metric.sign * score)
        return Epoch(number, loss, score, *trainer.objective.review(answers, found))

    def on_device(self) -> tuple[Tensor, Tensor]:
        """An epoch's mean training loss and validation logits. Only pooling waits for a GPU."""
        trainer, losses = self.trainer, []
        self.network.train()
        for batch in trainer.training.shuffled(self.blueprint, self.memory, self.rng):
            self.descent.optimiser.zero_grad()
            with _precision(trainer):
                logits = batch.logits(self.network)
            answers = trainer.training_answers.index_select(0, batch.places)
            loss = trainer.objective.loss(logits, answers)
            loss.backward()
            self.descent.step()
            losses.append(loss.detach())
            if time.time() > self.deadline:
                break
        validation = trainer.validation.in_order(self.blueprint, self.memory)
        return torch.stack(losses).mean(), evaluate(self.network, validation)


@torch.no_grad()
def evaluate(network: Network, batches: Iterable[Batch]) -> Tensor:
    network.eval()
    return torch.cat([batch.logits(network) for batch in batches])


def _precision(trainer: Trainer) -> AbstractContextManager[object]:
    if not trainer.bfloat16:
        return nullcontext()
    return torch.autocast(trainer.family.device.type, torch.bfloat16, cache_enabled=False)
