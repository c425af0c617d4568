"""The default: climbs the design graph to where prediction plus uncertainty, or hope, peaks."""

from collections.abc import Callable, Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from search.belief.embedding import Array, Embedding
from search.belief.memory import Memory
from search.belief.process import USUAL, Process
from search.belief.scores import normalised, restored
from search.belief.tolls import Tolls
from search.constraints import Codes
from search.graph import DesignGraph
from search.proposal import CANDIDATES, Proposal
from search.space import Space
from search.strategies.base import Strategy
from search.trial import Cost, Past, Trial

Belief = Callable[[Codes], tuple[Array, Array]]
"""The means and standard deviations of results, with their noise."""
Hope = Callable[[Codes], Array]

RANDOM_STARTS = 3
BOLDNESS = 1.8, 0.6
"""The standard deviations that count towards a design's hope, at the first trial and the last."""
TRUST, DOUBT = 0.4, 0.4
"""Before any result, the weight of all past searches together, and the spread of each one's."""
MAX_RESULTS = 200
RANGE_POINTS = 65
STRIDES = (1 / 4, 1 / 8, 1 / 16, 0)
"""Of an ordered dimension's length. Each round of climbing looks closer."""
CLIMBERS, SAMPLES, MAX_CANDIDATES = 4, 200, 1500

_threads = ThreadpoolController()
"""Threads would crawl on a busy machine, and change the rounding."""


class Falcon(Strategy):
    def __init__(self, space: Space, budget: int, past: Past = ()) -> None:
        super().__init__(space.finer(RANGE_POINTS), budget, past)
        self.graph, self.embedding = DesignGraph(self.space), Embedding(self.space)
        with _threads.limit(limits=1):
            self.memory = Memory(self.embedding, past)
        self.tolls: Hope = lambda codes: np.zeros(len(codes))

    @_threads.wrap(limits=1)
    def mind(self, cost: Cost) -> None:
        self.tolls = Tolls(self.space, self.embedding, cost)

    @_threads.wrap(limits=1)
    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        asked = self.space.encode([trial.design for trial in trials])
        done = np.flatnonzero([trial.done for trial in trials])
        scores = np.array([trial.score for trial in trials if trial.done], np.float64)
        is_telling = len(np.unique(scores[~np.isnan(scores)])) > 1
        if is_telling and (self.memory or len(trials) >= RANDOM_STARTS):
            targets = normalised(scores)
            leaders = asked[done[np.argsort(-targets, kind="stable")[:CLIMBERS]]]
            belief, hope = self._belief(asked, done, targets)
            if len(found := self._climb(hope, leaders, asked, rng)):
                return self._reasoned(_unalike(found), belief, targets, scores)
        elif self.memory and len(done) < RANDOM_STARTS:
            found = self._climb(self._recollection(rng), asked[:0], asked, rng)
            if len(found):
                return Proposal(self.space.decode(found[0]), "past")
        return self.by_chance(trials, rng)

    def _reasoned(self, codes: Codes, belief: Belief, targets: Array, scores: Array) -> Proposal:
        mean, deviation = belief(codes)
        low, middle, high = (restored(mean + n * deviation, targets, scores) for n in (-1, 0, 1))
        (design, score), *others = zip(map(self.space.decode, codes), middle.tolist(), strict=True)
        return Proposal(design, "prediction", score, float(high[0] - low[0]) / 2, others)

    def _recollection(self, rng: np.random.Generator) -> Hope:
        """A random blend of the past searches, so that the first designs differ."""
        blend = rng.dirichlet(np.ones(len(self.memory)))
        return lambda codes: self.memory.opinions(self.embedding(codes)) @ blend - self.tolls(codes)

    def _belief(self, asked: Codes, done: np.ndarray, targets: Array) -> tuple[Belief, Hope]:
        pending = np.delete(asked, done, axis=0)[-MAX_RESULTS:]
        best, latest = np.argsort(-targets), np.arange(len(done))[::-1]
        kept = np.union1d(best[: MAX_RESULTS // 2], latest[: MAX_RESULTS // 2])
        results, trust = asked[done[kept]], TRUST / max(len(self.memory), 1)
        centre = self.memory.opinions(self.embedding(results)).mean(axis=0)

        def seen(codes: Codes) -> tuple[list[Array], Array, Array]:
            """Their blocks, the trends that the past gives, and what is expected by it."""
            opinions = self.memory.opinions(blocks := self.embedding(codes)) - centre
            return blocks, DOUBT * opinions, trust * opinions.sum(axis=1)

        blocks, trends, expected = seen(results)
        process = Process(blocks, self.embedding.shares, trends, targets[kept] - expected)
        if len(pending):
            process.await_results(*seen(pending)[:2])
        boldness = np.interp(len(asked), (0, self.budget), BOLDNESS)
        # Tolls keep luck from favouring heavy designs. A gain that stands out from it pays less.
        thrift = min(process.noise / USUAL.noise, 1)

        def predicted(codes: Codes) -> tuple[Array, Array]:
            blocks, trends, expected = seen(codes)
            mean, deviation = process.predict(blocks, trends)
            return expected + mean, deviation

        def belief(codes: Codes) -> tuple[Array, Array]:
            mean, deviation = predicted(codes)
            return mean, np.sqrt(deviation**2 + process.noise)

        def hope(codes: Codes) -> Array:
            mean, deviation = predicted(codes)
            return mean + boldness * deviation - thrift * self.tolls(codes)

        return belief, hope

    def _climb(self, hope: Hope, leaders: Codes, asked: Codes, rng: np.random.Generator) -> Codes:
        """The new designs met from the best so far and from random ones, the most hopeful first."""
        met, climbers = self.graph.keys(asked), leaders
        candidates, hopes = asked[:0], np.empty(0)
        fresh = [self.space.census.samples(rng, SAMPLES)]
        for stride in STRIDES:
            fresh += [codes for _, codes, _ in self.graph.neighbours(climbers, stride)]
            keys, first = np.unique(
                self.graph.keys(reached := np.concatenate(fresh)), return_index=True
            )
            new = reached[rng.permutation(first[~np.isin(keys, met)])[:MAX_CANDIDATES]]
            met, fresh = np.append(met, keys), [asked[:0]]
            candidates = np.concatenate([candidates, new])
            hopes = np.append(hopes, hope(new))
            climbers = candidates[np.argsort(-hopes)[:CLIMBERS]]
        return candidates[np.argsort(-hopes)]


def _unalike(codes: Codes) -> Codes:
    """The first few that are not each other's neighbours."""
    kept = codes[:0]
    while len(codes) and len(kept) <= CANDIDATES:
        kept, codes = np.concatenate([kept, codes[:1]]), codes[(codes != codes[0]).sum(axis=1) > 1]
    return kept
