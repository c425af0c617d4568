"""Finds columns that give the target away, by the training part alone."""

import numpy as np

from models_zoo.datasets.dataset import Column, Targets
from models_zoo.datasets.graphs import Indices
from models_zoo.datasets.tables import values
from models_zoo.datasets.tables.table import Table

CERTAIN, SUSPECT = 0.995, 0.95
"""How much of a target one column must tell: to be left out by default, and to be flagged."""
MAX_ROWS, MAX_TARGETS = 10_000, 32
LEAST_EVIDENCE = 10


def strengths(
    table: Table, columns: list[Column], targets: Targets, training: Indices
) -> dict[str, float]:
    """From 0 for a column that tells nothing of any target, to 1 for one that tells all."""
    rows = np.random.default_rng(0).permutation(training)[:MAX_ROWS]  # files come sorted by label
    simple = [column for column in columns if column.kind in ("number", "category")]
    sample, found = table.only(column.name for column in simple).take(rows), {}
    answers = targets.values[rows, :MAX_TARGETS].T
    for column in simple:
        if column.kind == "number":
            feature = values.parsed(sample, column.name)[0]
        else:
            feature = values.codes(sample[column.name]).astype(float)
        order = np.argsort(feature, kind="stable")
        found[column.name] = max(_told(each[order], bool(targets.classes)) for each in answers)
    return found


def _told(ordered: np.ndarray, are_classes: bool) -> float:
    """How much more alike neighbours are, once sorted by the column, than by chance."""
    ordered = ordered[~np.isnan(ordered)]
    _, places, counts = np.unique(ordered, return_inverse=True, return_counts=True)
    if len(counts) < 2 or len(ordered) < 2 * LEAST_EVIDENCE:
        return 0
    if not are_classes:
        ranks = (counts.cumsum() - counts / 2)[places]  # or a few outliers would decide
        return float(1 - np.square(np.diff(ranks)).mean() / (2 * ranks.var()))
    unavoidable = len(counts) - 1
    by_chance = len(ordered) - np.square(counts).sum() / len(ordered) - unavoidable
    changes = np.count_nonzero(np.diff(places)) - unavoidable
    return float(1 - changes / by_chance) if by_chance >= LEAST_EVIDENCE else 0
