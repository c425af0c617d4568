"""What earlier searches, on other data, would say of any design."""

import numpy as np

from search.belief.embedding import Array, Blocks, Embedding
from search.belief.process import Process
from search.belief.scores import normalised
from search.trial import Past, Results

MAX_SEARCHES, MAX_RESULTS = 12, 300
LEAST_RESULTS = 5
LEAST_SKILL = 2.0
"""In standard errors of a correlation."""


class Memory:
    """Keeps the latest searches whose own results follow from their designs at all."""

    def __init__(self, embedding: Embedding, past: Past) -> None:
        self._processes: list[Process] = []
        for results in reversed(past):
            if len(self._processes) < MAX_SEARCHES:
                self._learn(embedding, results[:: len(results) // (MAX_RESULTS + 1) + 1])

    def __len__(self) -> int:
        return len(self._processes)

    def opinions(self, blocks: Blocks) -> Array:
        """A column for each search."""
        none = np.empty((len(blocks[0]), 0))
        return np.column_stack([none, *(each.mean(blocks, none) for each in self._processes)])

    def _learn(self, embedding: Embedding, results: Results) -> None:
        scores = np.array([score for _, score in results], float)
        scores[np.isinf(scores)] = np.nan
        if len(results) < LEAST_RESULTS or len(np.unique(scores[~np.isnan(scores)])) < 2:
            return
        blocks, targets = (
            embedding(embedding.space.encode([d for d, _ in results])),
            normalised(scores),
        )
        process = Process(blocks, embedding.shares, np.empty((len(targets), 0)), targets)
        skill = np.corrcoef(targets - process.misses, targets)[0, 1]
        if skill * len(targets) ** 0.5 > LEAST_SKILL:
            self._processes.append(process)
