"""Scores. Each takes a column of answers for each target, NaN where there is none.

What was found has a further axis: the classes' probabilities, or the one predicted quantity.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from models_zoo.errors import DataError, some

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Metric:
    score: Callable[[Array, Array], float]
    task: str = "classification"
    ranks: bool = False
    """Whether it needs examples of two classes."""

    @property
    def sign(self) -> int:
        """Times this, a higher score is a better one."""
        return -1 if self.task == "regression" else 1


def accuracy(answers: Array, found: Array) -> float:
    return float(np.mean((found.argmax(axis=2) == answers)[~np.isnan(answers)]))


def f1_micro(answers: Array, found: Array) -> float:
    if answers.shape[1] == 1:  # where each example has one label, the two are equal
        return accuracy(answers, found)
    true, claimed = answers == 1, (found.argmax(axis=2) == 1) & ~np.isnan(answers)
    return float(2 * np.sum(true & claimed) / max(true.sum() + claimed.sum(), 1))


def _area(is_positive: NDArray[np.bool_], chances: Array) -> float:
    """Under the ROC curve. scikit-learn's checks take too long for a thousand resamples."""
    negatives, positives = np.sort(chances[~is_positive]), chances[is_positive]
    below = negatives.searchsorted(positives) + negatives.searchsorted(positives, "right")
    return below.mean() / 2 / len(negatives)


def _precision(is_positive: NDArray[np.bool_], chances: Array) -> float:
    """The mean, over the positives, of the precision among all that rank as high."""
    everything, positives = np.sort(-chances), np.sort(-chances[is_positive])
    right, claimed = (among.searchsorted(positives, "right") for among in (positives, everything))
    return float(np.mean(right / claimed))


def _ranking(score: Callable[..., float], answers: Array, found: Array) -> float:
    """Of the last class where there are two; a mean over the targets or classes that allow it."""
    scores = []
    for labels, probabilities in zip(answers.T, found.swapaxes(0, 1), strict=True):
        known = ~np.isnan(labels)
        if len(present := np.unique(labels[known]).astype(int)) > 1:
            classes = [1] if found.shape[2] == 2 else present
            scores += [score(labels[known] == c, probabilities[known, c]) for c in classes]
    # Rounding errors would break ties, and pass 1.
    return round(float(np.mean(scores)), 12) if scores else np.nan


def errors(power: int, answers: Array, found: Array) -> Array:
    """The power mean of each target's errors; NaN for a target without answers."""
    sizes = np.ma.masked_invalid(abs(found[..., 0] - answers))
    return ((sizes**power).mean(axis=0) ** (1 / power)).filled(np.nan)


def _mean_error(power: int, answers: Array, found: Array) -> float:
    return float(np.nanmean(errors(power, answers, found)))


METRICS = {
    "accuracy": Metric(accuracy),
    "roc_auc": Metric(partial(_ranking, _area), ranks=True),
    "f1_micro": Metric(f1_micro),
    "average_precision": Metric(partial(_ranking, _precision), ranks=True),
    "rmse": Metric(partial(_mean_error, 2), "regression"),
    "mae": Metric(partial(_mean_error, 1), "regression"),
}


def metric_for(chosen: str, level: str, classes: int, targets: int) -> str:
    task = "classification" if classes else "regression"
    suitable = [name for name, metric in METRICS.items() if metric.task == task]
    if chosen and chosen not in suitable:
        raise DataError(f"The metric '{chosen}' does not apply to {task}. Use {some(suitable)}.")
    if chosen or not classes:
        return chosen or "rmse"
    if level == "graph" and classes == 2:
        return "roc_auc"
    return "accuracy" if targets == 1 else "f1_micro"
