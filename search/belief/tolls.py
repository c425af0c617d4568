"""What a design must promise beyond the others, to be worth the time that it takes."""

import numpy as np

from search.belief.embedding import Array, Embedding
from search.constraints import Codes
from search.space import Space
from search.trial import Cost

TOLL = 1.0
"""In standard deviations of the scores, at the space's usual cost. Each doubling of a heavy design
adds as much again, while the light ones hardly differ.
"""
SAMPLES = 300


class Tolls:
    """Costs multiply, so a linear fit of their logarithms prices thousands of designs at once."""

    def __init__(self, space: Space, embedding: Embedding, cost: Cost) -> None:
        self._embedding, codes = embedding, space.census.samples(np.random.default_rng(0), SAMPLES)
        logs, points = np.log([cost(space.decode(row)) for row in codes]), self._points(codes)
        self._weights = np.linalg.lstsq(points, logs - logs.mean(), rcond=1e-6)[0]

    def __call__(self, codes: Codes) -> Array:
        return TOLL * np.log2(1 + np.exp(self._points(codes) @ self._weights))

    def _points(self, codes: Codes) -> Array:
        return np.column_stack([np.ones(len(codes)), *self._embedding(codes)])
