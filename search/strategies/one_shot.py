from collections.abc import Mapping, Sequence

import numpy as np

from search.dimensions import SpaceError
from search.graph import DesignGraph
from search.proposal import Proposal
from search.space import Space
from search.strategies.base import Strategy
from search.trial import Past, Trial

SAMPLES = 2000


class OneShot(Strategy):
    """Proposes the designs that a supernet favours, the likeliest first.

    `beliefs` has a probability for each value of the dimensions that the supernet has weighed.
    """

    def __init__(
        self,
        space: Space,
        budget: int,
        past: Past = (),
        beliefs: Mapping[str, Sequence[float]] | None = None,
    ) -> None:
        if beliefs is None:
            raise SpaceError("darts and enas train a supernet, and so need a data set.")
        super().__init__(space, budget)
        self.graph = DesignGraph(space)
        chances = (beliefs.get(axis.name, [1] * len(axis.values)) for axis in space.axes)
        self.logs = [np.log(np.clip(each, 1e-9, None)) for each in chances]

    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        likeliest = np.array([[each.argmax() for each in self.logs]], np.int16)
        known = np.vstack([likeliest, self.space.encode([trial.design for trial in trials])])
        near = [codes for _, codes, _ in self.graph.neighbours(known)]
        codes = np.vstack([likeliest, *near, self.space.census.samples(rng, SAMPLES)])
        logs = np.sum([each[codes[:, n]] for n, each in enumerate(self.logs)], axis=0)
        return self.first_fresh(codes[np.argsort(-logs, kind="stable")], trials, rng, "supernet")
