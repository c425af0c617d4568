"""The task-specific module's input: per-example results, spread over the design subgraph."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import entr, softmax

from search.graph import Subgraph
from search.trial import Trial

MAX_INSTANCES = 1024
STEPS = 3
ALPHA = 0.9


def critical_instances(
    anchors: Sequence[Trial], rng: np.random.Generator
) -> NDArray[np.float32] | None:
    """Each anchor's results on examples drawn by how much the anchors disagree on them."""
    results = [trial.hits for trial in anchors if trial.hits is not None]
    if len(results) < len(anchors):
        return None
    hits = np.array(results, np.float32)
    solved = hits.mean(axis=0, dtype=float)
    entropy = entr(solved) + entr(1 - solved)
    count = min(len(solved), MAX_INSTANCES)
    return hits[:, rng.choice(len(solved), count, replace=False, p=softmax(entropy))]


def propagate(subgraph: Subgraph, anchors: int) -> NDArray[np.float32]:
    """The share of each anchor (the first rows) that reaches each design under Eq. 1.

    Eq. 1 is linear, so this matrix times the anchors' results is the propagated labels.
    """
    size = len(subgraph.codes)
    scale = np.bincount(subgraph.targets, minlength=size).clip(1).astype(np.float32) ** -0.5
    weights = scale[subgraph.targets] * scale[subgraph.sources]
    adjacency = csr_array((weights, (subgraph.targets, subgraph.sources)), shape=(size, size))
    shares = np.eye(size, anchors, dtype=np.float32)
    for _ in range(STEPS):
        shares = ALPHA * (adjacency @ shares) + (1 - ALPHA) * shares
    return shares
