"""What a design may set in a graph network."""

from dataclasses import dataclass

from models_zoo.blueprints.settings import Blueprint, choice, number


@dataclass(frozen=True)
class GraphBlueprint(Blueprint):
    conditions = {
        "pool_loop": ("pooling", lambda pooling: pooling != "none"),
        "aggregation": ("convolution", lambda convolution: convolution == "general"),
    }

    pre_layers: int = number(1, "Pre-process layers", 1, 8)
    layers: int = number(3, "Message-passing layers", 0, 32)
    post_layers: int = number(1, "Post-process layers", 1, 8)
    connectivity: str = choice("sum", "Connectivity", "stack", "sum", "cat")
    activation: str = choice("relu", "Activation", "relu", "swish", "prelu")
    batch_norm: bool = choice(True, "Batch norm", True, False)
    dropout: float = number(0.0, "Dropout", 0, 0.95)
    convolution: str = choice(
        "general", "Convolution", "general", "gcn", "sage", "graphconv", "gin", "arma", "tag"
    )
    aggregation: str = choice(
        "mean", "Aggregation", "mean", "max", "sum", help="Of the general convolution."
    )
    pooling: str = choice("none", "Pooling", "none", "topk", "sag", "pan", "edge", graphs_only=True)
    pool_loop: int = number(2, "Layers between poolings", 1, 32, graphs_only=True)
    width: int | None = number(
        None, "Width", 1, 4096, help="Left out, every design gets about as many parameters."
    )
    lr: float = number(0.01, "Learning rate", 1e-8, 1e12)
    weight_decay: float = number(5e-4, "Weight decay", 0, 10)
    batch_size: int = number(128, "Graphs in a batch", 1, 65536, graphs_only=True)

    def pools_after(self, layer: int) -> bool:
        """Appendix A.2: after layers 1, 1 + loop, ..., but never the last. Counts from 0."""
        return self.pooling != "none" and layer % self.pool_loop == 0 and layer < self.layers - 1
