"""What a network's outputs mean, and the loss on them. A missing label counts in neither."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from models_zoo.metrics import Array

MISSING = -1
NEAR = 0.5
"""A quantity counts as got right within this many standard deviations."""


@dataclass(frozen=True)
class Classification:
    """Each target has a softmax of its own, over the classes that they share."""

    targets: int
    classes: int

    @property
    def outputs(self) -> int:
        return self.targets * self.classes

    def encode(self, answers: Array) -> np.ndarray:
        return np.nan_to_num(answers, nan=MISSING).astype(np.int64)

    def loss(self, logits: Tensor, answers: Tensor) -> Tensor:
        return F.cross_entropy(
            logits.view(-1, self.classes), answers.view(-1), ignore_index=MISSING
        )

    def decode(self, logits: Tensor) -> Array:
        """In single precision, confident answers would round to 1.0 and spoil a ranking."""
        return logits.cpu().double().view(-1, self.targets, self.classes).softmax(dim=2).numpy()

    def review(self, answers: Array, found: Array) -> tuple[float, NDArray[np.bool_]]:
        """The loss, and which examples are right in every target."""
        labels = self.encode(answers)
        known, chances = labels != MISSING, np.take_along_axis(found, labels[..., None], 2)
        surprise = -np.log(chances[known].clip(1e-300)).mean()
        return float(surprise), ((found.argmax(axis=2) == labels) | ~known).all(axis=1)

    def squared_errors(self, answers: Array, found: Array) -> Array:
        """Each example's Brier score."""
        truth = answers[..., None] == np.arange(self.classes)
        return np.square(found - truth).sum(axis=2).sum(axis=1, where=~np.isnan(answers))


@dataclass(frozen=True)
class Regression:
    """The network works in standard deviations of the training part."""

    shift: list[float]
    scale: list[float]
    power: int = 2

    @property
    def outputs(self) -> int:
        return len(self.scale)

    def encode(self, answers: Array) -> np.ndarray:
        return ((answers - self.shift) / self.scale).astype(np.float32)

    def loss(self, logits: Tensor, answers: Tensor) -> Tensor:
        known = ~answers.isnan()
        errors = torch.where(known, logits - answers.nan_to_num(), 0)
        return errors.abs().pow(self.power).sum() / known.sum()

    def decode(self, logits: Tensor) -> Array:
        return (logits.cpu().double().numpy() * self.scale + self.shift)[..., None]

    def review(self, answers: Array, found: Array) -> tuple[float, NDArray[np.bool_]]:
        errors = abs(found[..., 0] - answers) / self.scale
        return float(np.nanmean(errors**self.power)), (errors > NEAR).sum(axis=1) == 0

    def squared_errors(self, answers: Array, found: Array) -> Array:
        return np.nansum(np.square((found[..., 0] - answers) / self.scale), axis=1)


def objective_for(answers: Array, classes: int, metric: str) -> Classification | Regression:
    if classes:
        return Classification(answers.shape[1], classes)
    known = np.ma.masked_invalid(answers)
    shift, scale = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
    power = 1 if metric == "mae" else 2
    return Regression(shift.tolist(), np.where(scale > 0, scale, 1).tolist(), power)
