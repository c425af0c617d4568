"""What a design must promise beyond the others, to be worth the time that it takes."""

import numpy as np

from search.belief.embedding import Array, Embedding
from search.constraints import Codes
from search.space import Space
from search.trial import Cost

TOLL = 0.75
"""In standard deviations of the scores, for each doubling of the cost."""
FREE = 1 / 3
"""Up to this share of the space's usual cost, saving more time is not worth any loss."""
SAMPLES = 300


class Tolls:
    """Costs multiply, so a linear fit of their logarithms prices thousands of designs at once."""

    def __init__(self, space: Space, embedding: Embedding, cost: Cost) -> None:
        self._embedding, codes = embedding, space.census.samples(np.random.default_rng(0), SAMPLES)
        logs, points = np.log2([cost(space.decode(row)) for row in codes]), self._points(codes)
        self._weights = np.linalg.lstsq(points, logs - logs.mean() - np.log2(FREE), rcond=1e-6)[0]

    def __call__(self, codes: Codes) -> Array:
        return TOLL * (self._points(codes) @ self._weights).clip(0)

    def _points(self, codes: Codes) -> Array:
        return np.column_stack([np.ones(len(codes)), *self._embedding(codes)])
