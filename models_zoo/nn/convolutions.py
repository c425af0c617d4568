"""Message passing. Each layer maps first and aggregates after, as its output is the narrower."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from models_zoo.nn.aggregation import Aggregation, add_product, aggregate
from models_zoo.nn.attention import attended
from models_zoo.nn.dense import weight
from models_zoo.nn.gates import gated_sums
from models_zoo.nn.graph import Graph
from models_zoo.nn.tail import Tail


class Convolution(nn.Module):
    """Edge features, where there are any, are mapped and added to each message."""

    maps = 1
    """How many linear maps of the input lie side by side in `weight`."""

    def __init__(self, inputs: int, outputs: int, edge_inputs: int) -> None:
        super().__init__()
        self.weight = weight(inputs, self.maps * outputs)
        self.edge = weight(edge_inputs, outputs) if edge_inputs else None

    def with_edges(self, out: Tensor, graph: Graph) -> Tensor:
        return out if self.edge is None else add_product(out, graph.edge_sums("mean"), self.edge)

    def on_arcs(self, x: Tensor, graph: Graph) -> Tensor:
        """A row for each arc, from its source and its own features."""
        rows = graph.incidence.from_sources @ x
        return (
            rows if self.edge is None else add_product(rows, graph.edge_features, self.edge)
        ).relu_()


class General(Convolution):
    """GraphGym's layer: aggregated messages plus a linear self term."""

    maps = 2

    def __init__(self, inputs: int, outputs: int, edge_inputs: int, how: Aggregation) -> None:
        super().__init__(inputs, outputs, edge_inputs)
        self.how = how

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        return aggregate(x @ self.weight, graph, self.how, self.edge, rooted=True)


class GCN(Convolution):
    """Kipf and Welling (2017)."""

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        return aggregate(x @ self.weight, graph, "looped symmetric", self.edge)


class GIN(Convolution):
    """Xu et al. (2019), with a perceptron of two layers."""

    def __init__(self, inputs: int, outputs: int, edge_inputs: int) -> None:
        super().__init__(inputs, outputs, edge_inputs)
        self.hidden = Tail(outputs)
        self.output = weight(outputs, outputs)

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        return self.hidden(aggregate(x @ self.weight, graph, "looped sum", self.edge)) @ self.output


class ARMA(General):
    """Bianchi et al. (2021), with one stack of one layer."""

    def __init__(self, inputs: int, outputs: int, edge_inputs: int) -> None:
        super().__init__(inputs, outputs, edge_inputs, "symmetric")
        self.rectifier = Tail(outputs)

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        return self.rectifier(super().forward(x, graph))


class TAG(Convolution):
    """Du et al. (2017): a polynomial of degree three in the adjacency, by Horner's rule."""

    def __init__(self, inputs: int, outputs: int, edge_inputs: int) -> None:
        super().__init__(inputs, outputs, edge_inputs)
        self.nearer = nn.ParameterList(weight(inputs, outputs) for _ in range(3))

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        out = x @ self.weight
        for hop in self.nearer:
            out = add_product(aggregate(out, graph, "symmetric", self.edge), x, hop)
        return out


class GAT(Convolution):
    """Veličković et al. (2018), with one head."""

    def __init__(self, inputs: int, outputs: int, edge_inputs: int) -> None:
        super().__init__(inputs, outputs, edge_inputs)
        self.attention = weight(outputs, 2)

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        messages = x @ self.weight
        as_source, as_target = (messages @ self.attention).float().unbind(1)
        return self.with_edges(attended(messages, as_source, as_target, graph), graph)


class Gated(Convolution):
    """Bresson and Laurent (2017), with a mean over the neighbours."""

    maps = 4

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        messages, keys, queries, root = (x @ self.weight).chunk(4, dim=1)
        scale = graph.scales("mean").left[:, None].to(root.dtype)
        return self.with_edges(
            root.addcmul(scale, gated_sums(messages, keys, queries, graph)), graph
        )


class GINE(GIN):
    """Hu et al. (2020): an edge's features join each message before a ReLU."""

    def __init__(self, inputs: int, outputs: int, edge_inputs: int) -> None:
        super().__init__(inputs, outputs, 0)
        self.edge = weight(edge_inputs, inputs) if edge_inputs else None

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        x = x + graph.incidence.into_targets @ self.on_arcs(x, graph)
        return self.hidden(x @ self.weight) @ self.output


class Directed(Convolution):
    """Two steps of Yang et al. (2019): states lie on arcs, and never flow straight back."""

    maps = 2

    def __init__(self, inputs: int, outputs: int, edge_inputs: int) -> None:
        super().__init__(inputs, outputs, edge_inputs)
        self.onward = weight(outputs, outputs)

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        from_sources, into_targets, from_twins = graph.incidence
        messages, root = (x @ self.weight).chunk(2, dim=1)
        first = self.on_arcs(messages, graph)
        arrived = from_sources @ (into_targets @ first) - from_twins @ first
        return root + into_targets @ torch.addmm(first, arrived, self.onward).relu_()


CONVOLUTIONS: dict[str, Callable[..., Convolution]] = {
    "general": General,
    "gcn": GCN,
    "sage": partial(General, how="mean"),
    "graphconv": partial(General, how="sum"),
    "gin": GIN,
    "arma": ARMA,
    "tag": TAG,
    "gat": GAT,
    "gated": Gated,
    "gine": GINE,
    "directed": Directed,
}
