"""The optimiser of a design, and how its steps are calmed: by a falling rate, or an average."""

import math
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.lr_scheduler import ReduceLROnPlateau

from models_zoo.blueprints import GraphBlueprint, ImageBlueprint
from models_zoo.nn.base import Network
from models_zoo.nn.tail import Tail
from search.course import Course

MAX_GRADIENT = 1.0
"""For images: without batch statistics to absorb it, one large step can ruin a backbone."""
RAMP = 4
"""Steps until a steady rate is reached. Adam's first ones would throw resumed weights far off."""
RECENCY = 6
"""A step's weight in the average grows with about this power of its number."""


class Adam:
    """torch's fused step. Its class would import the compiler, which delays a search by 2 s."""

    def __init__(self, parameters: Sequence[Tensor], rate: Tensor, weight_decay: float) -> None:
        self._settings: dict[str, Any] = {"lr": rate, "weight_decay": weight_decay, "eps": 1e-8}
        self._settings |= {"beta1": 0.9, "beta2": 0.999, "amsgrad": False, "maximize": False}
        self._states = [
            (each, torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(()))
            for each in parameters
        ]

    def zero_grad(self) -> None:
        for parameter, *_ in self._states:
            parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        rows = [(state[0].grad, *state) for state in self._states if state[0].grad is not None]
        gradients, parameters, means, squares, steps = map(list, zip(*rows, strict=True))
        adam(parameters, gradients, means, squares, [], steps, fused=True, **self._settings)


class Descent:
    """The rate falls along a cosine or, where a training may end at any epoch, is steady."""

    optimiser: Adam | torch.optim.Optimizer

    def __init__(self, network: Network, peak: float, course: Course, device: torch.device) -> None:
        self.peak, self.course = peak, course
        self.steps = torch.zeros((), device=device)
        self.parameters = [each for each in network.parameters() if each.requires_grad]
        # A tensor, which a CUDA graph reads anew at each replay.
        self.rate = torch.tensor(peak, dtype=torch.float32, device=device)

    def step(self) -> None:
        if self.course.patience is not None:
            self.rate.copy_(self.steps.add_(1).clamp_(max=RAMP) * (self.peak / RAMP))
        self.optimiser.step()

    def end_epoch(self, number: int, merit: float) -> None:
        if self.course.patience is None:
            self.rate.fill_(self.peak * (1 + math.cos(math.pi * number / self.course.epochs)) / 2)


class GraphDescent(Descent):
    def __init__(
        self, network: Network, blueprint: GraphBlueprint, course: Course, device: torch.device
    ) -> None:
        super().__init__(network, blueprint.lr, course, device)
        self.optimiser = Adam(self.parameters, self.rate, blueprint.weight_decay)


class ImageDescent(Descent):
    def __init__(
        self, network: Network, blueprint: ImageBlueprint, course: Course, device: torch.device
    ) -> None:
        super().__init__(network, blueprint.rate, course, device)
        sgd = partial(torch.optim.SGD, momentum=blueprint.momentum)
        kind: Any = sgd if blueprint.optimiser == "sgd" else torch.optim.AdamW
        decay = blueprint.weight_decay
        self.optimiser = own = kind(self.parameters, self.rate, weight_decay=decay, fused=True)
        self.plateau = None
        if blueprint.schedule == "plateau":
            self.plateau = ReduceLROnPlateau(own, "max", blueprint.lr_decay, blueprint.lr_patience)

    def step(self) -> None:
        torch.nn.utils.clip_grad_norm_(self.parameters, MAX_GRADIENT)
        super().step()

    def end_epoch(self, number: int, merit: float) -> None:
        if self.plateau:
            self.plateau.step(merit)
        else:
            super().end_epoch(number, merit)


class Average:
    """Of a network's recent weights (Shamir and Zhang 2013). At any step, it is about as good as if
    the rate had been wound down for that step.
    """

    def __init__(self, network: Network) -> None:
        self.network = deepcopy(network)
        for tail in network.modules():
            if isinstance(tail, Tail):
                tail.momentum = 1.0  # their statistics are averaged here, along with the weights
        states = (each.state_dict().values() for each in (self.network, network))
        self._pairs = [pair for pair in zip(*states, strict=True) if pair[0].is_floating_point()]
        self._steps = torch.zeros((), device=self._pairs[0][0].device)

    def update(self) -> None:
        share = (RECENCY + 1) / (self._steps.add_(1) + RECENCY)
        for average, latest in self._pairs:
            average.lerp_(latest, share)
