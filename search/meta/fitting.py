"""Trains a fresh meta-GNN on the scored designs, and predicts the whole subgraph."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from search.graph import Subgraph
from search.meta.encoding import design_features
from search.meta.instances import propagate
from search.meta.loss import meta_loss
from search.meta.messages import Arcs
from search.meta.model import LAYERS, MetaGNN
from search.space import Space

MAX_STEPS = 100
LEARNING_RATE = 0.01
CONVERGED = 0.003


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Threads gain little at this size, crawl on a busy machine, and would change the rounding."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@on_one_thread()
def fit_and_predict(
    space: Space,
    subgraph: Subgraph,
    scores: NDArray[np.float64],
    hits: NDArray[np.float32] | None,
    passes_messages: bool,
    seed: int,
) -> NDArray[np.float32]:
    """A standardised score for every design. `scores` and `hits` belong to the first rows."""
    if not passes_messages:
        none = subgraph.sources[:0]
        subgraph = replace(subgraph, sources=none, targets=none, relations=none)
    features = torch.from_numpy(design_features(space, subgraph.codes))
    shares = None if hits is None else torch.from_numpy(propagate(subgraph, len(scores)))
    model = fitted(space, subgraph, features, scores, hits, shares, seed)
    with torch.no_grad():
        everything = Arcs.into(subgraph, len(subgraph.codes))
        return model(features, [everything] * LAYERS, shares).numpy()


def fitted(
    space: Space,
    subgraph: Subgraph,
    features: Tensor,
    scores: NDArray[np.float64],
    hits: NDArray[np.float32] | None = None,
    shares: Tensor | None = None,
    seed: int = 0,
) -> MetaGNN:
    actual = torch.tensor((scores - scores.mean()) / scores.std(), dtype=torch.float32)
    with torch.random.fork_rng(devices=[]):  # the caller's own randomness stays as it was
        torch.default_generator.manual_seed(seed)
        anchors = None if hits is None else torch.from_numpy(hits)
        model = MetaGNN(features.shape[1], len(space.axes), anchors)

    feeding = feeding_arcs(subgraph, len(scores))
    optimiser = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE, fused=True)
    with torch.enable_grad():
        for step in range(MAX_STEPS + 1):
            loss = meta_loss(model(features, feeding, shares), actual)
            # Ending on a forward pass leaves batch norm with the final weights' statistics.
            if loss < CONVERGED or step == MAX_STEPS:
                break
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    return model.eval()


def feeding_arcs(subgraph: Subgraph, rows: int) -> list[Arcs]:
    """For each layer, the arcs that can reach the first `rows` designs' predictions."""
    layers: list[Arcs] = []
    for _ in range(LAYERS):
        layers.insert(0, Arcs.into(subgraph, rows))
        rows = max(rows, int(layers[0].sources.max(initial=0)) + 1)
    return layers
