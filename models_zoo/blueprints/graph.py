"""What a design may set in a graph network."""

from dataclasses import dataclass

from models_zoo.blueprints.convolutions import CONVOLUTIONS
from models_zoo.blueprints.settings import Blueprint, choice, number


@dataclass(frozen=True)
class GraphBlueprint(Blueprint):
    conditions = {
        "pool_loop": ("pooling", lambda pooling: pooling != "none"),
        "normalisation": ("batch_norm", bool),
        "aggregation": ("convolution", lambda convolution: convolution == "general"),
    }

    pre_layers: int = number(1, "Pre-process layers", 1, 8)
    layers: int = number(3, "Message-passing layers", 0, 32)
    post_layers: int = number(1, "Post-process layers", 1, 8)
    connectivity: str = choice("sum", "Connectivity", "stack", "sum", "cat")
    activation: str = choice("relu", "Activation", "relu", "swish", "prelu")
    batch_norm: bool = choice(True, "Batch norm", True, False)
    normalisation: str = choice(
        "batch", "Normalisation", "batch", "layer", "none", help="Batch norm must be on for any."
    )
    dropout: float = number(0.0, "Dropout", 0, 0.95)
    input_dropout: float = number(0.0, "Dropout of features", 0, 0.95)
    edge_dropout: float = number(0.0, "Dropout of edges", 0, 0.95)
    convolution: str = choice("general", "Convolution", *CONVOLUTIONS)
    aggregation: str = choice(
        "mean", "Aggregation", "mean", "max", "sum", help="Of the general convolution."
    )
    jumping: str = choice(
        "last", "Jumping knowledge", "last", "mean", "max", help="Which layers the head sees."
    )
    unit_length: bool = choice(True, "L2-normalise the nodes", True, False)
    random_walks: bool = choice(False, "Random-walk encodings", True, False)
    readout: str = choice("sum", "Readout", "sum", "mean", "max", graphs_only=True)
    fingerprint: bool = choice(False, "Fingerprint at the head", True, False, graphs_only=True)
    descriptors: bool = choice(
        False, "Descriptors at the head", True, False, graphs_only=True, help="Of molecules."
    )
    pooling: str = choice("none", "Pooling", "none", "topk", "sag", "pan", "edge", graphs_only=True)
    pool_loop: int = number(2, "Layers between poolings", 1, 32, graphs_only=True)
    width: int | None = number(
        None, "Width", 1, 4096, help="Left out, every design gets about as many parameters."
    )
    lr: float = number(0.01, "Learning rate", 1e-8, 1e12)
    weight_decay: float = number(5e-4, "Weight decay", 0, 10)
    batch_size: int = number(128, "Graphs in a batch", 1, 65536, graphs_only=True)

    @property
    def norm(self) -> str:
        return self.normalisation if self.batch_norm else "none"

    @property
    def hops(self) -> int:
        """How far a node's view reaches."""
        return self.layers * CONVOLUTIONS[self.convolution].hops

    def cost(self, level: str, nodes: int, arcs: int, features: float) -> float:
        """Of an epoch, in multiplications of a dense product that would take as long."""
        # Matched widths all cost about the same, and are slow to work out for hundreds of designs.
        reference = REFERENCES[level]
        layers = self.layers if self.width else reference.layers
        width, facts = self.width or reference.width or 1, CONVOLUTIONS[self.convolution]
        layer = nodes * (facts.for_node + facts.maps * width) + facts.for_arc * arcs
        dense = nodes * (self.pre_layers * (100 + width) - width)
        return width * (features + dense + layers * layer)

    def pools_after(self, layer: int) -> bool:
        """Appendix A.2: after layers 1, 1 + loop, ..., but never the last. Counts from 0."""
        return self.pooling != "none" and layer % self.pool_loop == 0 and layer < self.layers - 1


REFERENCES = {
    "node": GraphBlueprint(layers=3, width=64),
    "graph": GraphBlueprint(layers=4, width=128),
}
"""For each level, the design whose parameter count those without a width are given."""
