"""FALCON as published (Algorithm 1), and the paper's two ablations."""

import math
from collections.abc import Sequence

import numpy as np

from search.graph import DesignGraph
from search.meta.fitting import fit_and_predict
from search.meta.instances import critical_instances
from search.proposal import CANDIDATES, Proposal
from search.space import Space
from search.strategies.base import Strategy
from search.trial import Past, Trial

MAX_CANDIDATES = 30_000
MAX_ARCS = 1_000_000


class FalconPaper(Strategy):
    passes_messages = True
    propagates_labels = True

    def __init__(
        self, space: Space, budget: int, past: Past = (), hops: int = 3, temperature: float = 0.1
    ) -> None:
        super().__init__(space, budget)
        self.graph = DesignGraph(space)
        self.hops = hops
        self.temperature = temperature
        self.starts = min(math.ceil(budget / 10), 10)

    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        scored = [trial for trial in trials if trial.score is not None]
        others = [trial for trial in trials if trial.score is None]
        asked = [trial.design for trial in scored + others]
        scores = np.array([trial.score for trial in scored])
        if len(trials) < self.starts or len(set(scores)) < 2:  # nothing to learn from yet
            return self.by_chance(trials, rng)

        limit = len(asked) + min(MAX_CANDIDATES, MAX_ARCS // self.graph.typical_degree)
        subgraph = self.graph.around(self.space.encode(asked), self.hops, limit, rng)
        if len(subgraph.codes) == len(asked):  # rules have cut off the rest of the space
            return self.by_chance(trials, rng)

        hits = critical_instances(scored, rng) if self.propagates_labels else None
        seed = int(rng.integers(2**63))
        predicted = fit_and_predict(self.space, subgraph, scores, hits, self.passes_messages, seed)
        codes, predicted = subgraph.codes[len(asked) :], predicted[len(asked) :]
        chosen = self._sample(predicted, rng)
        rest = [row for row in np.argsort(-predicted)[: CANDIDATES + 1] if row != chosen]
        expected = scores.mean() + scores.std() * predicted.astype(float)
        (design, score), *candidates = [
            (self.space.decode(codes[row]), expected[row].item())
            for row in (chosen, *rest[:CANDIDATES])
        ]
        return Proposal(design, "prediction", score, candidates=candidates)

    def _sample(self, predicted: np.ndarray, rng: np.random.Generator) -> int:
        """A draw from the softmax. Over raw accuracies that would be nearly uniform."""
        standardised = (predicted - predicted.mean()) / (predicted.std() + 1e-9)
        return int(np.argmax(standardised + self.temperature * rng.gumbel(size=len(predicted))))


class FalconWithoutLabels(FalconPaper):
    """FALCON-LP: the task-agnostic module alone."""

    propagates_labels = False


class FalconWithoutGraph(FalconWithoutLabels):
    """FALCON-G: an MLP on each design's own features. Without arcs, labels cannot spread either."""

    passes_messages = False
