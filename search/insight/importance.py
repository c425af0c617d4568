"""How much of the variation in scores each dimension accounts for."""

from collections.abc import Sequence

import numpy as np

from search.belief.embedding import Array, Embedding
from search.belief.process import Prior, Process
from search.constraints import Codes
from search.dimensions import Design
from search.space import Space

LEAST_RESULTS, MAX_RESULTS, MAX_EARLIER_RESULTS = 5, 300, 100
MOMENTS = 8
SAMPLES = 256
OPEN_MINDED = Prior(decay=0.05, signal=8, freedom=7)
"""A strategy's process is kept from believing that a dimension is idle. This one may."""


def history(space: Space, designs: Sequence[Design], scores: Array) -> dict[int, dict[str, float]]:
    """The shares after several numbers of results. Empty until there are some that differ."""
    if len(scores) < LEAST_RESULTS:
        return {}
    codes, found = space.encode(designs), {}
    for count in np.unique(np.linspace(len(scores), LEAST_RESULTS, MOMENTS).astype(int)).tolist():
        most = MAX_RESULTS if count == len(scores) else MAX_EARLIER_RESULTS
        rows = np.linspace(0, count - 1, min(count, most)).astype(int)
        if np.ptp(scores[rows]) and (shares := _shares(space, codes[rows], scores[rows])):
            found[count] = shares
    return found


def alike(space: Space) -> dict[str, float]:
    """The shares while nothing tells the dimensions apart."""
    varied = [axis.name for axis in space.axes if len(axis.values) > 1] or [space.axes[0].name]
    return {axis.name: (axis.name in varied) / len(varied) for axis in space.axes}


def _shares(space: Space, codes: Codes, scores: Array) -> dict[str, float]:
    """Sobol's total effects on a Gaussian process, by Jansen's estimator."""
    embedding, rng = Embedding(space), np.random.default_rng(0)
    # Ranks would not do: a search tries a bad value only a few times, and they would hide how bad.
    trends, targets = np.empty((len(codes), 0)), (scores - scores.mean()) / scores.std()
    process = Process(embedding(codes), embedding.shares, trends, targets, OPEN_MINDED)

    def predicted(rows: Codes) -> Array:
        return process.mean(embedding(rows), np.empty((len(rows), 0)))

    first, second = (space.census.samples(rng, SAMPLES) for _ in range(2))
    before, columns = predicted(first), np.arange(len(space.axes))
    changes = [predicted(np.where(columns == c, second, first)) - before for c in columns]
    # The process also varies where no result does, which is no evidence.
    effects = np.square(changes).sum(axis=1) * (np.ptp(codes, axis=0) > 0)
    if not effects.any():
        return {}
    shares = (effects / effects.sum()).tolist()
    return {axis.name: share for axis, share in zip(space.axes, shares, strict=True)}
