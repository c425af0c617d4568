"""The meta-GNN's view of a search (section 4.3 of the paper).

It is fitted here for that purpose, without per-example results, whatever the strategy was.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from search.belief.embedding import Array
from search.belief.scores import normalised, restored
from search.dimensions import Design, SpaceError
from search.graph import DesignGraph, Subgraph
from search.meta.encoding import design_features, feature_owners
from search.meta.fitting import feeding_arcs, fitted, on_one_thread
from search.meta.messages import Arcs
from search.meta.model import LAYERS, MetaGNN
from search.space import Space

MAX_RESULTS, MAX_NEIGHBOURS, HOPS = 300, 3000, 2
UNEXPLORED = 200
"""How many designs that were not trained the map shows."""


@dataclass(frozen=True)
class Point:
    design: Design
    result: int | None
    """Its place among the results, if it is explored."""
    predicted: float
    x: float
    y: float


@on_one_thread()
def mapped(space: Space, designs: Sequence[Design], scores: Array) -> list[Point]:
    """Designs by t-SNE of their embeddings."""
    from sklearn.manifold import TSNE  # each of the two needs its own slow import

    rows = _spread(np.arange(len(scores)))
    subgraph, model, targets = _fitted(space, [designs[n] for n in rows], scores[rows])
    others = np.random.default_rng(0).permutation(np.arange(len(rows), len(subgraph.codes)))
    shown = np.append(np.arange(len(rows)), others[:UNEXPLORED])
    with torch.no_grad():
        features = torch.from_numpy(design_features(space, subgraph.codes))
        embedded = model.embed(features, [Arcs.into(subgraph, len(features))] * LAYERS)[shown]
        predicted = restored(model.head(embedded)[:, 0].numpy(), targets, scores[rows]).tolist()
    tsne = TSNE(perplexity=min(30, len(shown) / 4), max_iter=400, init="random", random_state=0)
    places = tsne.fit_transform(embedded.numpy()).astype(float).round(2).tolist()
    known = [(designs[n], n) for n in rows.tolist()]
    unknown = [(space.decode(subgraph.codes[n]), None) for n in others[:UNEXPLORED]]
    points = zip([*known, *unknown], predicted, places, strict=True)
    return [Point(*which, guess, *place) for which, guess, place in points]


@on_one_thread()
def explained(
    space: Space, designs: Sequence[Design], scores: Array, design: Design
) -> tuple[float, dict[str, float]]:
    """Its score as the other results predict it, and each dimension's share by GNNExplainer."""
    with warnings.catch_warnings(action="ignore"):  # of PyG's own use of torch
        from torch_geometric.explain import Explainer, GNNExplainer

    rows = _spread(np.flatnonzero([other != design for other in designs]))
    subgraph, model, targets = _fitted(space, [*(designs[n] for n in rows), design], scores[rows])
    masked = _Masked(space, subgraph, model, len(rows))
    whole, no_arcs = torch.ones(1, len(space.axes)), torch.empty(2, 0, dtype=torch.long)
    task = {"mode": "regression", "task_level": "graph", "return_type": "raw"}
    explainer = Explainer(masked, GNNExplainer(60, 0.1), "model", task, "common_attributes")
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(0)
        explanation = explainer(whole, no_arcs)
    weights = explanation.node_mask[0].double().numpy()
    shares = (weights / (weights.sum() or 1)).tolist()
    predicted = restored(explanation.target.numpy(), targets, scores[rows]).item()
    return predicted, {a.name: s for a, s in zip(space.axes, shares, strict=True) if s}


class _Masked(nn.Module):
    """One design's prediction, by how much of each dimension the network may see.

    A hidden dimension takes its mean, as zero would stand for its lowest value.
    """

    def __init__(self, space: Space, subgraph: Subgraph, model: MetaGNN, row: int) -> None:
        super().__init__()
        self.model, self.row, self.arcs = model, row, feeding_arcs(subgraph, row + 1)
        self.features = torch.from_numpy(design_features(space, subgraph.codes))
        self.usual, self.owners = self.features.mean(dim=0), feature_owners(space)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        seen = self.usual + (self.features - self.usual) * x[0, self.owners]
        return self.model(seen, self.arcs, None)[self.row :]


def _spread(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // (MAX_RESULTS + 1) + 1]


def _fitted(space: Space, designs: list[Design], scores: Array) -> tuple[Subgraph, MetaGNN, Array]:
    if not np.ptp(scores):
        raise SpaceError("The scores are all alike, so there is nothing to learn from them.")
    limit, rng = len(designs) + MAX_NEIGHBOURS, np.random.default_rng(0)
    subgraph = DesignGraph(space).around(space.encode(designs), HOPS, limit, rng)
    features = torch.from_numpy(design_features(space, subgraph.codes))
    model = fitted(space, subgraph, features, targets := normalised(scores))
    return subgraph, model.requires_grad_(False), targets
