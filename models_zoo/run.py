"""The one training loop. It is never shown a test label."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models_zoo.blueprints import Blueprint
from models_zoo.errors import TrainingError
from models_zoo.families import evaluate
from models_zoo.nn.base import Weights
from models_zoo.optimisation import Average
from models_zoo.replay import Replay
from search.course import Course

if TYPE_CHECKING:
    from models_zoo.training import Trainer

REPLAY_BYTES = 2**29
"""Above this, launching kernels is a small part of an epoch."""
Ending = Literal["complete", "stalled", "hopeless", "late"]


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    score: float
    validation_loss: float
    hits: NDArray[np.bool_]

    def merit(self, sign: int) -> tuple[float, float]:
        return sign * self.score, -self.validation_loss


@dataclass(frozen=True)
class Outcome:
    """A design at its best validation epoch."""

    best: Epoch
    weights: Weights
    parameters: int
    sampled: bool
    """Whether it trained on sampled neighbourhoods, as it did not fit the device whole."""
    marks: list[float]
    """At each of its course's bars that it got to, its best score so far; higher is better."""
    ending: Ending


class Run:
    """One design in training."""

    def __init__(
        self,
        trainer: "Trainer",
        blueprint: Blueprint,
        course: Course,
        seed: int,
        memory: float = math.inf,
        deadline: float = math.inf,
        start: Weights | None = None,
    ) -> None:
        torch.manual_seed(seed)
        self.rng = np.random.default_rng(seed)
        self.trainer, self.blueprint, self.course = trainer, blueprint, course
        self.memory, self.deadline = memory, deadline
        family, device = trainer.family, trainer.family.device
        self.network = family.network(blueprint)
        if start:
            self.network.load_state_dict(start)
        else:
            examples, answers = trainer.examples, trainer.training_answers
            family.prime(self.network, blueprint, examples, answers, course.examples, deadline)
        needed = family.whole_bytes(blueprint)
        self.samples = needed > memory
        replays = device.type == "cuda" and 0 < needed < min(REPLAY_BYTES, memory / 3)
        replays &= family.repeats(blueprint, course.examples)
        self.replays = [Replay[Tensor](device) for _ in range(2 * replays)]
        """Of training, and of validation."""
        self.descent = family.descent(self.network, blueprint, course, device)
        self.average = None if course.patience is None else Average(self.network)
        self.validated = self.average.network if self.average else self.network

    def outcome(self, on_epoch: Callable[[Epoch], None]) -> Outcome:
        course, sign = self.course, self.trainer.metric.sign
        stride = self.trainer.family.stride if self.average else 1
        best, weights, marks = None, {}, []
        lowest_loss, improved = math.inf, 0
        ending: Ending = "complete"
        for number in range(1, course.epochs + 1):
            loss = self.learn()
            is_last = number == course.epochs or time.time() > self.deadline
            if number % stride and number not in course.bars and not is_last:
                continue
            on_epoch(epoch := self.review(number, loss))
            if not best or epoch.merit(sign) > best.merit(sign):
                best, weights, improved = epoch, self.validated.weights(), number
            if epoch.validation_loss < lowest_loss:
                lowest_loss, improved = epoch.validation_loss, number
            if number in course.bars:
                marks.append(sign * best.score)
            if sign * best.score < course.bars.get(number, -math.inf):
                ending = "hopeless"
            elif course.has_stalled(number, improved):
                ending = "stalled"
            elif is_last and number < course.epochs:
                ending = "late"
            if is_last or ending != "complete":
                break
        assert best
        return Outcome(best, weights, self.network.size, self.samples, marks, ending)

    def learn(self) -> Tensor:
        """An epoch of training, and its mean loss. Only pooling and edge dropout wait for a GPU."""
        return self.replays[0](self._learn) if self.replays else self._learn()

    def validate(self) -> Tensor:
        return self.replays[1](self._validate) if self.replays else self._validate()

    def review(self, number: int, mean_loss: Tensor) -> Epoch:
        trainer, answers = self.trainer, self.trainer.validation_answers
        loss, found = mean_loss.item(), trainer.objective.decode(self.validate())
        if not math.isfinite(loss) or not np.isfinite(found).all():
            raise TrainingError("The loss turned NaN. A lower learning rate may help.")
        score = trainer.metric.score(answers, found)
        self.descent.end_epoch(number, trainer.metric.sign * score)
        return Epoch(number, loss, score, *trainer.objective.review(answers, found))

    def _validate(self) -> Tensor:
        return evaluate(
            self.validated, self.trainer.validation.in_order(self.blueprint, self.memory)
        )

    def _learn(self) -> Tensor:
        trainer, losses = self.trainer, []
        self.network.train()
        most = self.course.examples
        for batch in trainer.training.shuffled(self.blueprint, self.memory, self.rng, most):
            self.descent.optimiser.zero_grad()
            with _precision(trainer):
                logits = batch.logits(self.network)
            answers = trainer.training_answers.index_select(0, batch.places)
            loss = trainer.objective.loss(logits, answers)
            loss.backward()
            self.descent.step()
            if self.average:
                self.average.update()
            losses.append(loss.detach())
            if time.time() > self.deadline:
                break
        return torch.stack(losses).mean()


def _precision(trainer: "Trainer") -> AbstractContextManager[object]:
    if not trainer.bfloat16:
        return nullcontext()
    return torch.autocast(trainer.family.device.type, torch.bfloat16, cache_enabled=False)
