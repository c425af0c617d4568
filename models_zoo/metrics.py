"""Scores of class probabilities. Higher is better for all of them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.int64]
Probabilities = NDArray[np.float64]


def accuracy(labels: Labels, probabilities: Probabilities) -> float:
    return float(np.mean(probabilities.argmax(axis=1) == labels))


def _ranking(name: str, labels: Labels, probabilities: Probabilities) -> float:
    """Of the last class where there are two; otherwise the mean over the classes present."""
    import sklearn.metrics  # takes a second, which most node tasks need not pay

    score = getattr(sklearn.metrics, name)
    classes = [1] if probabilities.shape[1] == 2 else np.unique(labels).tolist()
    mean = np.mean([score(labels == c, probabilities[:, c]) for c in classes])
    return round(float(mean), 12)  # or rounding errors would break ties, and pass 1


METRICS: dict[str, Callable[[Labels, Probabilities], float]] = {
    "accuracy": accuracy,
    "roc_auc": partial(_ranking, "roc_auc_score"),
    "f1_micro": accuracy,  # the two are equal where each example has one label
    "average_precision": partial(_ranking, "average_precision_score"),
}
RANKING_METRICS = ("roc_auc", "average_precision")
