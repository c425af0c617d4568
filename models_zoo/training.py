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
from torch.nn import functional as F

from models_zoo.blueprint import Blueprint
from models_zoo.datasets import Dataset
from models_zoo.datasets.splits import TRAIN, VALID
from models_zoo.errors import TrainingError
from models_zoo.families import FAMILIES, Batch
from models_zoo.features import Featuriser
from models_zoo.metrics import METRICS
from models_zoo.nn.network import GraphNetwork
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
        graphs, train, valid = dataset.graphs, dataset.part(TRAIN), dataset.part(VALID)
        self.featuriser = Featuriser.fit(graphs, train)
        self.family = FAMILIES[graphs.level](graphs, self.featuriser, torch.device(device))
        self.metric = METRICS[dataset.metric]
        self.training, self.validation = self.family.loader(train), self.family.loader(valid)
        self.training_labels = self.family.tensor(graphs.labels[train])
        self.validation_labels = graphs.labels[valid]

    def train(
        self,
        blueprint: Blueprint,
        epochs: int,
        seed: int,
        on_epoch: Callable[[Epoch], None] = lambda epoch: None,
        deadline: float = math.inf,
        share: float = 1.0,
    ) -> Outcome:
        """Past the deadline, a Unix time, no epoch starts. `share` is of the device's memory."""

        def within(memory: float) -> Outcome:
            run, outcome = Run(self, blueprint, epochs, seed, memory), None
            for number in range(1, epochs + 1):
                epoch = run.epoch(number)
                on_epoch(epoch)
                if outcome is None or _merit(epoch) > _merit(outcome.best):
                    weights = {name: t.clone() for name, t in run.network.state_dict().items()}
                    outcome = Outcome(epoch, weights, run.network.size, run.samples)
                if time.time() > deadline:
                    break
            assert outcome is not None
            return outcome

        return self.family.shrinking(blueprint, usable_memory(self.family.device, share), within)


class Run:
    """One design in training: Adam, with a learning rate that falls along a cosine."""

    def __init__(
        self,
        trainer: Trainer,
        blueprint: Blueprint,
        epochs: int,
        seed: int,
        memory: float = math.inf,
    ) -> None:
        torch.manual_seed(seed)
        self.rng = np.random.default_rng(seed)
        self.trainer, self.blueprint, self.epochs, self.memory = trainer, blueprint, epochs, memory
        family, device = trainer.family, trainer.family.device
        self.network = GraphNetwork(blueprint, family.shape(blueprint)).to(device)
        needed = family.whole_bytes(blueprint)
        self.samples = needed > memory
        replays = device.type == "cuda" and 0 < needed < min(REPLAY_BYTES, memory / 3)
        self.replay = Replay[tuple[Tensor, Tensor]](device) if replays else None
        self.rate = torch.tensor(blueprint.lr, dtype=torch.float32, device=device)
        self.optimiser = torch.optim.Adam(
            self.network.parameters(),
            self.rate,  # a tensor, which a replay reads anew
            weight_decay=blueprint.weight_decay,
            fused=True,
            capturable=replays,
        )

    def epoch(self, number: int) -> Epoch:
        self.rate.fill_(
            self.blueprint.lr * (1 + math.cos(math.pi * (number - 1) / self.epochs)) / 2
        )
        mean_loss, logits = self.replay(self.on_device) if self.replay else self.on_device()
        loss, found = mean_loss.item(), probabilities(logits)
        labels = self.trainer.validation_labels
        if not math.isfinite(loss) or not np.isfinite(found).all():
            raise TrainingError("The loss turned NaN. A lower learning rate may help.")
        surprise = -np.log(found[np.arange(len(labels)), labels].clip(1e-300)).mean()
        hits = found.argmax(axis=1) == labels
        return Epoch(number, loss, self.trainer.metric(labels, found), surprise, hits)

    def on_device(self) -> tuple[Tensor, Tensor]:
        """An epoch's mean training loss and validation logits. Only pooling waits for a GPU."""
        trainer, losses = self.trainer, []
        self.network.train()
        for batch in trainer.training.shuffled(self.blueprint, self.memory, self.rng):
            self.optimiser.zero_grad()
            with _precision(trainer):
                logits = batch.logits(self.network)
            loss = F.cross_entropy(logits, trainer.training_labels.index_select(0, batch.places))
            loss.backward()
            self.optimiser.step()
            losses.append(loss.detach())
        validation = trainer.validation.in_order(self.blueprint, self.memory)
        return torch.stack(losses).mean(), evaluate(self.network, validation)


@torch.no_grad()
def evaluate(network: GraphNetwork, batches: Iterable[Batch]) -> Tensor:
    network.eval()
    return torch.cat([batch.logits(network) for batch in batches])


def probabilities(logits: Tensor) -> NDArray[np.float64]:
    """In single precision, confident answers would round to the same 1.0 and spoil a ranking."""
    return logits.cpu().double().softmax(dim=1).numpy()


def _precision(trainer: Trainer) -> AbstractContextManager[object]:
    if not trainer.bfloat16:
        return nullcontext()
    return torch.autocast(trainer.family.device.type, torch.bfloat16, cache_enabled=False)


def _merit(epoch: Epoch) -> tuple[float, float]:
    return epoch.score, -epoch.validation_loss
