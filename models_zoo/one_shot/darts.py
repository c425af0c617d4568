import math
from typing import Any

import torch

from models_zoo.families.base import Batch
from models_zoo.one_shot.base import Beliefs, Method
from models_zoo.optimisation import Adam

RATE, DECAY = 0.03, 1e-3
"""The rate is far above the paper's, as a node task has only one step an epoch."""
PATIENCE, LEAST_GAIN = 10, 0.05
"""It stops after that many epochs in which the validation loss has not fallen by that share."""


class DARTS(Method):
    """Liu et al. (2019), to first order: all choices are mixed by a softmax, which descends too."""

    paths = 6

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        device = self.trainer.family.device
        self.logits = {
            name: torch.zeros(len(values), device=device, requires_grad=True)
            for name, values in self.options.items()
        }
        self.chooser = Adam(list(self.logits.values()), torch.tensor(RATE, device=device), DECAY)
        self.lowest_loss, self.waited = math.inf, 0

    def step(self, batch: Batch) -> tuple[float, float]:
        with torch.no_grad():
            fixed = self._shares()
        loss = self.learn_weights(batch, fixed)
        self.chooser.zero_grad()
        validation = self.validation_loss(self.next_validation(), self._shares())
        validation.backward(inputs=list(self.logits.values()))
        self.chooser.step()
        return loss, validation.item()

    def review(self, validation_loss: float) -> Beliefs:
        """As at the last gain: once the weights overfit, shares drift to whatever blunts them."""
        self.waited += 1
        if validation_loss < (1 - LEAST_GAIN) * self.lowest_loss:
            self.lowest_loss, self.waited = validation_loss, 0
            self.kept = {name: logits.softmax(0).tolist() for name, logits in self.logits.items()}
        self.has_stalled = self.waited >= PATIENCE
        return self.kept

    def _shares(self) -> dict[str, dict[Any, Any]]:
        return {
            name: dict(zip(self.options[name], logits.softmax(0), strict=True))
            for name, logits in self.logits.items()
        }
