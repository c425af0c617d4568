"""Which examples train, validate and test."""

import numpy as np
from numpy.typing import NDArray

from models_zoo.datasets.graphs import UNLABELLED, Graphs
from models_zoo.errors import DataError

Split = NDArray[np.int8]
"""The part of each example."""

UNUSED, TRAIN, VALID, TEST = -1, 0, 1, 2
PARTS = {"train": TRAIN, "valid": VALID, "test": TEST}
SHARES = {"node": (0.7, 0.1, 0.2), "graph": (0.8, 0.1, 0.1)}


def is_name(split: str) -> bool:
    """Whether the option names a kind of split, as against a file."""
    return split in ("random", "given", "scaffold") or split.startswith(("group:", "time:"))


def by_name(name: str, graphs: Graphs, seed: int) -> Split:
    if name == "random":
        return stratified(graphs.labels, SHARES[graphs.level], seed)
    if name == "given" and graphs.given is not None:
        return completed(graphs.given, graphs, seed)
    if name == "given":
        raise DataError("This data set has no split of its own. Use 'random' or a split file.")
    raise DataError(f"The split '{name}' does not apply here. Use 'random', 'given' or a file.")


def stratified(labels: NDArray[np.int64], shares: tuple[float, ...], seed: int) -> Split:
    """Each class in proportion. A class too small for that trains first, and validates next."""
    rng = np.random.default_rng(seed % 2**64)
    split = np.full(len(labels), UNUSED, np.int8)
    shuffled = rng.permutation(np.flatnonzero(labels != UNLABELLED))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    owed = np.zeros(len(shares))  # rounding is carried from class to class, so the totals hold
    for members in np.split(by_class, np.flatnonzero(np.diff(labels[by_class])) + 1):
        owed += np.array(shares) * len(members)
        sizes = owed.round().astype(int).clip(1 if len(members) >= len(shares) else 0)
        sizes[TRAIN] = 0
        while len(members) and sizes.sum() >= len(members):
            sizes[sizes.argmax()] -= 1
        sizes[TRAIN] = len(members) - sizes.sum()
        owed -= sizes
        split[members] = np.repeat(np.arange(len(shares)), sizes)
    return split


def completed(given: Split, graphs: Graphs, seed: int) -> Split:
    """Of only two parts the second is the test part, and validation comes out of the first."""
    split = np.where(graphs.labels == UNLABELLED, UNUSED, given).astype(np.int8)
    parts = np.unique(given[given != UNUSED])
    if len(parts) == 2 and parts[0] == TRAIN:
        split[split == parts[1]] = TEST
        train, valid, _ = SHARES[graphs.level]
        first = split == TRAIN
        shares = (train / (train + valid), valid / (train + valid))
        split[first] = stratified(graphs.labels[first], shares, seed)
    return split
