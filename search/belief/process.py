"""A Gaussian process whose covariance decays with distance in the design graph."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

from search.belief.embedding import Array, Blocks

DECAY_SPREAD, SIGNAL_SPREAD, NOISE_SPREAD = 0.3, 0.7, 0.4
"""Of their logarithms."""
STEPS = 15


class Prior(NamedTuple):
    """What is expected before any result, for targets of unit variance.

    A slow decay under a large signal means that dimensions mostly add up. Thirty results cannot
    tell much more than that, so the spreads are narrow.
    """

    decay: float = 0.45
    signal: float = 2.2
    noise: float = 0.3
    freedom: int = 1
    """A factor on the spreads, and on the steps of a fit."""


USUAL = Prior()


class Process:
    """`trends` has a column for each other guess at the targets, whose weight is learnt too."""

    def __init__(
        self, blocks: Blocks, shares: Array, trends: Array, targets: Array, prior: Prior = USUAL
    ) -> None:
        usual = np.log([*(prior.decay * shares / shares.sum()), prior.signal, prior.noise])
        spreads = prior.freedom * np.array(
            [*[DECAY_SPREAD] * len(shares), SIGNAL_SPREAD, NOISE_SPREAD]
        )
        distances = np.array([_distances(block, block) for block in blocks])
        linear = 1 + trends @ trends.T

        def surprise(logs: Array) -> tuple[float, Array]:
            value, gradient = _misfit(np.exp(logs), distances, linear, targets)
            oddness = (logs - usual) / spreads
            return value + oddness @ oddness / 2, gradient + oddness / spreads

        bounds = [(log - 5, log + 5) for log in usual]
        options = {"maxiter": prior.freedom * STEPS, "ftol": 1e-4}
        fitted = minimize(surprise, usual, jac=True, bounds=bounds, options=options)
        *self._decays, self._signal, self.noise = np.exp(fitted.x)
        self._points, self._trends = self._scaled(blocks), trends
        self._precision = self._inverse()
        self._weights = self._precision @ targets
        self.misses = self._weights / np.diag(self._precision)
        """By how much each target exceeds what the others predict for it."""

    def await_results(self, blocks: Blocks, trends: Array) -> None:
        """Designs in training change no prediction, but leave less to find out near them."""
        self._points = np.vstack([self._points, self._scaled(blocks)])
        self._trends = np.vstack([self._trends, trends])
        self._weights = np.append(self._weights, np.zeros(len(trends)))
        self._precision = self._inverse()

    def mean(self, blocks: Blocks, trends: Array) -> Array:
        return self._covariance(self._scaled(blocks), trends) @ self._weights

    def predict(self, blocks: Blocks, trends: Array) -> tuple[Array, Array]:
        """The mean and the standard deviation."""
        covariance = self._covariance(self._scaled(blocks), trends)
        prior = self._signal + 1 + np.square(trends).sum(axis=1)
        explained = (covariance @ self._precision * covariance).sum(axis=1)
        return covariance @ self._weights, np.sqrt((prior - explained).clip(0))

    def _scaled(self, blocks: Blocks) -> Array:
        return np.hstack([b * decay**0.5 for b, decay in zip(blocks, self._decays, strict=True)])

    def _covariance(self, points: Array, trends: Array) -> Array:
        near = self._signal * np.exp(-_distances(points, self._points))
        return near + 1 + trends @ self._trends.T

    def _inverse(self) -> Array:
        noise = self.noise * np.eye(len(self._points))
        return np.linalg.inv(self._covariance(self._points, self._trends) + noise)


def _misfit(
    settings: Array, distances: Array, linear: Array, targets: Array
) -> tuple[float, Array]:
    """The negative log marginal likelihood, and its gradient by the settings' logarithms."""
    decays, (signal, noise), identity = settings[:-2], settings[-2:], np.eye(len(targets))
    near = signal * np.exp(-np.tensordot(decays, distances, 1))
    factor = cho_factor(near + linear + noise * identity)
    precision = cho_solve(factor, identity)
    weights = precision @ targets
    slope = (precision - np.outer(weights, weights)) / 2
    by_decays = -decays * np.tensordot(distances, slope * near)
    gradient = np.array([*by_decays, np.sum(slope * near), noise * np.trace(slope)])
    return targets @ weights / 2 + np.log(np.diag(factor[0])).sum(), gradient


def _distances(rows: Array, columns: Array) -> Array:
    lengths = np.square(rows).sum(axis=1)[:, None] + np.square(columns).sum(axis=1)
    return lengths - 2 * rows @ columns.T
