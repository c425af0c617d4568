from typing import Any

import numpy as np
import torch

from models_zoo.families.base import Batch
from models_zoo.one_shot.base import Beliefs, Method
from search.controller import Controller

RATE = 0.005
TRAINED, JUDGED = 3, 4
"""Designs at each step."""
SAMPLES = 300


class ENAS(Method):
    """Pham et al. (2018): a controller's designs train, and are judged, on shared weights."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.controller = Controller([len(values) for values in self.options.values()], RATE)

    def step(self, batch: Batch) -> tuple[float, float]:
        drawn, validation = (
            self.controller.sample(TRAINED + JUDGED, self.rng),
            self.next_validation(),
        )
        loss = np.mean([self.learn_weights(batch, self._shares(row)) for row in drawn[:TRAINED]])
        with torch.no_grad():
            judged = [
                self.validation_loss(validation, self._shares(row)) for row in drawn[TRAINED:]
            ]
        losses = torch.stack(judged).double().cpu().numpy()
        self.controller.reinforce(drawn[TRAINED:], (losses.mean() - losses) / (losses.std() + 1e-9))
        return float(loss), float(losses.mean())

    def review(self, validation_loss: float) -> Beliefs:
        """How often the controller draws each value."""
        drawn = self.controller.sample(SAMPLES, np.random.default_rng(0))
        return {
            name: (np.bincount(column, minlength=len(values)) / SAMPLES).tolist()
            for (name, values), column in zip(self.options.items(), drawn.T, strict=True)
        }

    def _shares(self, codes: np.ndarray) -> dict[str, dict[Any, Any]]:
        pairs = zip(self.options.items(), codes, strict=True)
        return {name: {values[code]: 1} for (name, values), code in pairs}
