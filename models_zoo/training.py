"""The one training loop. It is never shown a test label."""

import math
import time
from collections.abc import Callable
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
from models_zoo.families import FAMILIES, Loader
from models_zoo.features import Featuriser
from models_zoo.metrics import METRICS
from models_zoo.nn.network import GraphNetwork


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


class Trainer:
    """Holds a data set on a device, and trains one design after another on it."""

    def __init__(self, dataset: Dataset, device: str = "cpu") -> None:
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
    ) -> Outcome:
        """Past the deadline, a Unix time, no further epoch starts."""
        run = Run(self, blueprint, epochs, seed)
        outcome = None
        for number in range(1, epochs + 1):
            epoch = run.epoch(number)
            on_epoch(epoch)
            if outcome is None or _merit(epoch) > _merit(outcome.best):
                weights = {name: t.clone() for name, t in run.network.state_dict().items()}
                outcome = Outcome(epoch, weights, run.network.size)
            if time.time() > deadline:
                break
        assert outcome is not None
        return outcome


class Run:
    """One design in training: Adam, with a learning rate that falls along a cosine."""

    def __init__(self, trainer: Trainer, blueprint: Blueprint, epochs: int, seed: int) -> None:
        torch.manual_seed(seed)
        self.rng = np.random.default_rng(seed)
        self.trainer, self.blueprint, self.epochs = trainer, blueprint, epochs
        family = trainer.family
        self.network = GraphNetwork(blueprint, family.shape(blueprint)).to(family.device)
        self.optimiser = torch.optim.Adam(
            self.network.parameters(), blueprint.lr, weight_decay=blueprint.weight_decay, fused=True
        )

    def epoch(self, number: int) -> Epoch:
        trainer, labels = self.trainer, self.trainer.validation_labels
        loss = self._fit(number)
        found = probabilities(self.network, trainer.validation, self.blueprint)
        if not math.isfinite(loss) or not np.isfinite(found).all():
            raise TrainingError("The loss turned NaN. A lower learning rate may help.")
        surprise = -np.log(found[np.arange(len(labels)), labels].clip(1e-300)).mean()
        return Epoch(
            number, loss, trainer.metric(labels, found), surprise, found.argmax(1) == labels
        )

    def _fit(self, number: int) -> float:
        decay = (1 + math.cos(math.pi * (number - 1) / self.epochs)) / 2
        self.optimiser.param_groups[0]["lr"] = self.blueprint.lr * decay
        self.network.train()
        losses = []
        for batch in self.trainer.training.shuffled(self.blueprint, self.rng):
            labels = self.trainer.training_labels[batch.places]
            loss = F.cross_entropy(batch.logits(self.network), labels)
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            losses.append(loss.detach())
        return torch.stack(losses).mean().item()


@torch.no_grad()
def probabilities(
    network: GraphNetwork, loader: Loader, blueprint: Blueprint
) -> NDArray[np.float64]:
    network.eval()
    logits = torch.cat([batch.logits(network) for batch in loader.in_order(blueprint)])
    # In single precision, confident answers would round to the same 1.0 and spoil a ranking.
    return logits.cpu().double().softmax(dim=1).numpy()


def _merit(epoch: Epoch) -> tuple[float, float]:
    return epoch.score, -epoch.validation_loss
