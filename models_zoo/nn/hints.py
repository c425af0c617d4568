"""What a network's head may be told of a whole graph, besides what messages have found."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from models_zoo.blueprints import GraphBlueprint
from models_zoo.fingerprints import COLUMNS
from models_zoo.nn.dense import weight
from models_zoo.nn.sparse import SparseMatrix
from models_zoo.nn.tail import Tail

HIDDEN = 0.5
"""In training, this share of the graphs show no fingerprint, and the rest lose as much of theirs.

Or the head would learn them by heart within three epochs, and leave message passing nothing to do.
"""


class Wholes(NamedTuple):
    extras: Tensor
    descriptors: Tensor
    fingerprints: SparseMatrix


class Hints(nn.Module):
    """A hidden layer on fingerprint and descriptors, which is added to the head's last."""

    def __init__(self, blueprint: GraphBlueprint, width: int, descriptors: int) -> None:
        super().__init__()
        self.descriptors = (
            weight(descriptors, width) if blueprint.descriptors and descriptors else None
        )
        self.fingerprints = weight(COLUMNS, width) if blueprint.fingerprint else None
        self.tail = Tail(width, blueprint.activation, dropout=blueprint.dropout)

    def forward(self, wholes: Wholes) -> Tensor:
        parts = [] if self.descriptors is None else [wholes.descriptors @ self.descriptors]
        if self.fingerprints is not None and self.training:
            found = wholes.fingerprints.dropped(HIDDEN) @ self.fingerprints
            parts.append(found * torch.rand_like(found[:, :1]).ge_(HIDDEN))
        elif self.fingerprints is not None:
            parts.append(wholes.fingerprints @ self.fingerprints * (1 - HIDDEN))
        return self.tail(sum(parts))
