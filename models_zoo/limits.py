"""How large and how slow a delivered model may be."""

import math
import time
from dataclasses import dataclass

import numpy as np

from models_zoo.blueprints import Blueprint
from models_zoo.datasets import Graphs
from models_zoo.datasets.graphs import span_sizes
from models_zoo.nn.base import Network
from models_zoo.training import Trainer

TIMINGS = 5
MARGIN = 1.1
"""On a latency, which differs a little each time that it is measured."""


@dataclass(frozen=True)
class Limits:
    parameters: int | None = None
    milliseconds: float | None = None

    def share(self, trainer: Trainer, blueprint: Blueprint) -> np.ndarray:
        """How much of each limit a network of that design uses up."""
        if not self.parameters and not self.milliseconds:
            return np.zeros(2)
        network = trainer.family.network(blueprint)
        size = network.size / (self.parameters or math.inf)
        if size > 1 or not self.milliseconds:
            return np.array([size, 0])
        return np.array([size, MARGIN * latency(trainer, blueprint, network) / self.milliseconds])


def latency(trainer: Trainer, blueprint: Blueprint, network: Network) -> float:
    """In milliseconds: for a graph of median size, an image, or all the nodes of a node task."""
    examples = trainer.valid[:1]
    if isinstance(graphs := trainer.inputs, Graphs) and graphs.level == "graph":
        by_size = trainer.valid[span_sizes(graphs.starts, trainer.valid).argsort()]
        examples = by_size[[len(by_size) // 2]]
    elif graphs.level == "node":
        examples = np.arange(len(graphs))
    loader, times = trainer.family.loader(examples), []
    for _ in range(TIMINGS):
        start = time.perf_counter()
        trainer.family.logits(blueprint, network, loader).cpu()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)
