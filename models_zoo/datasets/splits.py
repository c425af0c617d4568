"""Ways to deal examples into training, validation and test parts.

Each takes the examples' strata, such as their classes, and leaves the unlabelled ones out.
"""

import numpy as np
from numpy.typing import NDArray

from models_zoo.datasets.graphs import Indices

Split = NDArray[np.int8]
"""The part of each example."""
Shares = tuple[float, ...]

UNLABELLED = -1
UNUSED, TRAIN, VALID, TEST = -1, 0, 1, 2
PARTS = {"train": TRAIN, "valid": VALID, "test": TEST}
SPELLINGS = PARTS | {"training": TRAIN, "val": VALID, "validation": VALID, "testing": TEST}


def is_name(split: str) -> bool:
    """Whether the option names a kind of split, as against a file."""
    return split in ("random", "given", "scaffold") or split.startswith(("group:", "time:"))


def shares_for(level: str) -> Shares:
    return (0.7, 0.1, 0.2) if level == "node" else (0.8, 0.1, 0.1)


def stratified(strata: Indices, shares: Shares, seed: int, same: Indices | None = None) -> Split:
    """Each class in proportion. A class too small for that trains first, and validates next.

    Examples with the same number in `same` go where the first of them goes.
    """
    rng = np.random.default_rng(seed % 2**64)
    split = np.full(len(strata), UNUSED, np.int8)
    labelled = np.flatnonzero(strata != UNLABELLED)
    leaders = labelled if same is None else labelled[_firsts(same[labelled])]
    shuffled = rng.permutation(np.unique(leaders))
    by_class = shuffled[np.argsort(strata[shuffled], kind="stable")]
    owed = np.zeros(len(shares))  # rounding is carried from class to class, so the totals hold
    for members in np.split(by_class, np.flatnonzero(np.diff(strata[by_class])) + 1):
        owed += np.array(shares) * len(members)
        sizes = owed.round().astype(int).clip(1 if len(members) >= len(shares) else 0)
        sizes[TRAIN] = 0
        while len(members) and sizes.sum() >= len(members):
            sizes[sizes.argmax()] -= 1
        sizes[TRAIN] = len(members) - sizes.sum()
        owed -= sizes
        split[members] = np.repeat(np.arange(len(shares)), sizes)
    split[labelled] = split[leaders]
    return split


def grouped(strata: Indices, shares: Shares, seed: int, groups: Indices) -> Split:
    """No group is divided. One that would fill half a small part trains; the rest are shuffled."""
    rng, labelled = np.random.default_rng(seed % 2**64), strata != UNLABELLED
    members = np.unique(groups[labelled], return_inverse=True)[1]
    sizes = np.bincount(members)
    # Each group stands for its rarest class, and each class is spread evenly over the order.
    counts = np.bincount(strata[labelled])
    kinds = np.full(len(sizes), len(counts))
    np.minimum.at(kinds, members, counts.argsort().argsort()[strata[labelled]])
    turns = np.empty(len(sizes))
    for kind in np.unique(kinds):
        count = np.sum(kinds == kind)
        turns[kinds == kind] = (rng.permutation(count) + rng.random()) / count
    turns[sizes > min(shares) * len(members) / 2] -= 1
    ranks = np.zeros(len(strata))
    ranks[labelled] = turns[members]
    return in_order(strata, shares, ranks)


def in_order(strata: Indices, shares: Shares, ranks: np.ndarray) -> Split:
    """The lowest ranks train and the highest test. Equal ranks stay together."""
    split, labelled = np.full(len(strata), UNUSED, np.int8), strata != UNLABELLED
    _, members, sizes = np.unique(ranks[labelled], return_inverse=True, return_counts=True)
    middles = (sizes.cumsum() - sizes / 2) / max(sizes.sum(), 1)
    valid, test = np.searchsorted(middles, np.cumsum(shares)[:2])
    valid = max(1, min(valid, len(sizes) - 2))  # each part gets something, if there is enough
    test = max(valid + 1, min(test, len(sizes) - 1))
    split[labelled] = np.searchsorted([valid, test], members, side="right")
    return split


def completed(
    given: Split, strata: Indices, shares: Shares, seed: int, same: Indices | None
) -> Split:
    """Of only two parts the second is the test part, and validation comes out of the first."""
    split = np.where(strata == UNLABELLED, UNUSED, given).astype(np.int8)
    parts = np.unique(split[split != UNUSED])
    if len(parts) == 2 and parts[0] == TRAIN:
        split[split == parts[1]] = TEST
        first, within = split == TRAIN, tuple(share / sum(shares[:2]) for share in shares[:2])
        split[first] = stratified(np.where(first, strata, UNLABELLED), within, seed, same)[first]
    return split


def _firsts(keys: Indices) -> Indices:
    _, firsts, members = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[members]
