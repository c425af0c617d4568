"""The optimiser of a design, and how its learning rate falls."""

import math
from typing import Any

import torch

from models_zoo.blueprints import Blueprint, GraphBlueprint, ImageBlueprint
from models_zoo.nn.base import Network

MAX_GRADIENT = 1.0
"""For images: without batch statistics to absorb it, one large step can ruin a backbone."""


class Descent:
    def __init__(
        self,
        network: Network,
        blueprint: Blueprint,
        epochs: int,
        device: torch.device,
        capturable: bool = False,
    ) -> None:
        assert isinstance(blueprint, GraphBlueprint | ImageBlueprint)
        self.epochs, self.clips, self.plateau = epochs, False, None
        self.parameters = [each for each in network.parameters() if each.requires_grad]
        self.peak = blueprint.rate if isinstance(blueprint, ImageBlueprint) else blueprint.lr
        # A tensor, which a CUDA graph reads anew at each replay.
        self.rate = torch.tensor(self.peak, dtype=torch.float32, device=device)
        common: dict[str, Any] = {
            "lr": self.rate,
            "weight_decay": blueprint.weight_decay,
            "fused": True,
        }
        self.optimiser: torch.optim.Optimizer
        if isinstance(blueprint, GraphBlueprint):
            self.optimiser = torch.optim.Adam(self.parameters, capturable=capturable, **common)
            return
        self.clips = True
        if blueprint.optimiser == "sgd":
            self.optimiser = torch.optim.SGD(self.parameters, momentum=blueprint.momentum, **common)
        else:
            self.optimiser = torch.optim.AdamW(self.parameters, **common)
        if blueprint.schedule == "plateau":
            self.plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(
                self.optimiser, "max", blueprint.lr_decay, blueprint.lr_patience
            )

    def step(self) -> None:
        if self.clips:
            torch.nn.utils.clip_grad_norm_(self.parameters, MAX_GRADIENT)
        self.optimiser.step()

    def end_epoch(self, number: int, merit: float) -> None:
        if self.plateau:
            self.plateau.step(merit)
        else:
            self.rate.fill_(self.peak * (1 + math.cos(math.pi * number / self.epochs)) / 2)
