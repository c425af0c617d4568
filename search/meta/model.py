"""The meta-GNN: message passing over designs, beside their propagated per-example results."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from search.meta.messages import Arcs, gather

LAYERS = 3
WIDTH = 64


class RelationLayer(nn.Module):
    """GINE, whose edge feature is the one-hot dimension in which two designs differ."""

    def __init__(self, inputs: int, relations: int) -> None:
        super().__init__()
        self.relation_encoder = nn.Linear(relations, inputs)
        self.update = nn.Sequential(
            nn.Linear(inputs, WIDTH), nn.ReLU(True), nn.Linear(WIDTH, WIDTH)
        )
        # One fit sees one batch, so its latest statistics are the right ones to keep.
        self.norm = nn.BatchNorm1d(WIDTH, momentum=1.0)

    def forward(self, x: Tensor, arcs: Arcs) -> Tensor:
        encoded = self.relation_encoder.weight.T + self.relation_encoder.bias
        return self.norm(self.update(gather(x, encoded, arcs))).relu_()


class MetaGNN(nn.Module):
    def __init__(self, features: int, relations: int, hits: Tensor | None) -> None:
        super().__init__()
        widths = [features, *[WIDTH] * (LAYERS - 1)]
        self.layers = nn.ModuleList(RelationLayer(inputs, relations) for inputs in widths)
        self.hits = hits
        self.projection = None if hits is None else nn.Linear(hits.shape[1], WIDTH)
        joined = WIDTH if hits is None else 2 * WIDTH
        self.head = nn.Sequential(nn.Linear(joined, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def embed(self, x: Tensor, arcs: Sequence[Arcs]) -> Tensor:
        for layer, layer_arcs in zip(self.layers, arcs, strict=True):
            x = layer(x, layer_arcs)
        return x

    def forward(self, x: Tensor, arcs: Sequence[Arcs], shares: Tensor | None) -> Tensor:
        """Scores for the rows that the last layer's arcs lead into."""
        x = self.embed(x, arcs)
        if self.projection is not None and self.hits is not None and shares is not None:
            # Projecting before propagating gives the same, without a designs x instances matrix.
            projected = self.hits @ self.projection.weight.T
            x = torch.cat([x, shares[: len(x)] @ projected + self.projection.bias], dim=1)
        return self.head(x).squeeze(1)
