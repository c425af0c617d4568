"""Whether any of many terms explains more of the scores than chance would."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import fdtrc

from search.belief.embedding import Array

SHUFFLES = 999
LEAST_FREEDOM = 4
ROUNDING = 1e-6
Term = tuple[Array, Array]
"""Columns that are taken for granted, and those that are tested."""


def basis(columns: Array) -> Array:
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, sizes > ROUNDING]


def beyond(known: Array, columns: Array) -> Array:
    """What is left of the columns outside that basis."""
    return columns - known @ (known.T @ columns)


def clearest(known: Array, terms: Sequence[Term], scores: Array) -> tuple[int, float]:
    """The term with the most telling F-test, and the chance that noise has one as telling.

    That is found by shuffling the residuals (Freedman and Lane 1983), which holds for any number
    of terms, and for scores that are far from normal.
    """
    left = beyond(known, scores)
    if not terms or left.std() <= ROUNDING * scores.std():
        return 0, 1
    samples = beyond(known, left[_orders(len(left))])
    totals, chances = np.square(samples).sum(axis=0), np.ones((len(terms), SHUFFLES + 1))
    for row, (granted, tested) in enumerate(terms):
        first = basis(beyond(known, granted))
        second = basis(beyond(first, beyond(known, tested)))
        freedom = len(scores) - known.shape[1] - first.shape[1] - (added := second.shape[1])
        if added and freedom >= LEAST_FREEDOM:
            taken, gained = (np.square(each.T @ samples).sum(axis=0) for each in (first, second))
            rest = (totals - taken - gained).clip(ROUNDING**2 * totals[0])
            chances[row] = fdtrc(added, freedom, gained / added / (rest / freedom))
    lowest = chances.min(axis=0)
    return int(chances[:, 0].argmin()), float(np.mean(lowest <= lowest[0] * (1 + ROUNDING)))


@lru_cache(maxsize=1)
def _orders(count: int) -> np.ndarray:
    """A column for each shuffle, after one that leaves all in place."""
    orders = np.tile(np.arange(count)[:, None], SHUFFLES + 1)
    orders[:, 1:] = np.random.default_rng(0).permuted(orders[:, 1:], axis=0)
    return orders
