"""A data set, made ready for designs to train on."""

import math
from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np
import torch

from models_zoo.blueprints import Blueprint
from models_zoo.datasets import Dataset
from models_zoo.datasets.graphs import Indices
from models_zoo.datasets.splits import TRAIN, VALID
from models_zoo.families import Loader, family_for
from models_zoo.metrics import METRICS, Array
from models_zoo.nn.base import Weights
from models_zoo.objectives import objective_for
from models_zoo.run import Epoch, Outcome, Run
from models_zoo.runtime import usable_memory
from search.course import FOLDS, Course


class Trainer:
    """Holds a data set on a device, and trains one design after another on it."""

    def __init__(self, dataset: Dataset, device: str = "cpu", bfloat16: bool = False) -> None:
        self.bfloat16, self.inputs, self.targets = bfloat16, dataset.inputs, dataset.targets
        examples, self.metric = dataset.part(TRAIN), METRICS[dataset.metric]
        classes = len(self.targets.classes)
        self.objective = objective_for(self.targets.values[examples], classes, dataset.metric)
        self.family = family_for(dataset.inputs.level).fitted(
            dataset.inputs, examples, self.objective.outputs, torch.device(device)
        )
        self._assign(examples, dataset.part(VALID))

    def _assign(self, examples: Indices, valid: Indices) -> None:
        self.examples, self.valid, answers = examples, valid, self.targets.values
        self.training, self.validation = map(self.family.loader, (examples, valid))
        self.training_answers = self.family.tensor(self.objective.encode(answers[examples]))
        self.validation_answers = answers[valid]

    def without(self, fold: int) -> Self:
        """One that validates on that fold too. Each class is dealt evenly among the folds."""
        order = np.random.default_rng(0).permutation(self.examples)
        held = order[self.targets.strata[order].argsort(kind="stable")][fold::FOLDS]
        other = copy(self)
        if len(held) < len(order):
            other._assign(np.setdiff1d(order, held), np.append(self.valid, held))
        return other

    def outputs(self, blueprint: Blueprint, weights: Weights, loader: Loader) -> Array:
        network = self.family.network(blueprint)
        network.load_state_dict(weights)
        return self.objective.decode(self.family.logits(blueprint, network, loader))

    def train(
        self,
        blueprint: Blueprint,
        course: Course,
        seed: int,
        on_epoch: Callable[[Epoch], None] = lambda epoch: None,
        deadline: float = math.inf,
        share: float = 1.0,
        start: Weights | None = None,
    ) -> Outcome:
        """Past the deadline, a Unix time, no batch starts. `share` is of the device's memory."""
        trainer = self if course.fold is None else self.without(course.fold)

        def within(memory: float) -> Outcome:
            return Run(trainer, blueprint, course, seed, memory, deadline, start).outcome(on_epoch)

        return self.family.shrinking(blueprint, usable_memory(self.family.device, share), within)
