"""What is known of each convolution without building it."""

from typing import NamedTuple


class Facts(NamedTuple):
    for_node: int = 100
    maps: int = 2
    for_arc: int = 3
    """The cost of a column: for each node, in linear maps, and for each arc."""
    kept_rows: int = 2
    """For each node and layer, for the backward pass."""
    hops: int = 1


CONVOLUTIONS = {
    "general": Facts(),
    "gcn": Facts(maps=1),
    "sage": Facts(),
    "graphconv": Facts(),
    "gin": Facts(200, kept_rows=3),
    "arma": Facts(kept_rows=3),
    "tag": Facts(200, 4, 9, hops=3),
    "gat": Facts(200, 1, 12, kept_rows=3),
    "gated": Facts(400, 4, 25, kept_rows=7),
    "gine": Facts(200, 2, 100, kept_rows=4),
    "directed": Facts(100, 4, 250, kept_rows=3, hops=2),
}
