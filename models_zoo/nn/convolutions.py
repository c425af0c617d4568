"""Message passing. Each layer maps first and aggregates after, as its output is the narrower."""

from collections.abc import Callable
from functools import partial

from torch import Tensor, nn

from models_zoo.nn.aggregation import Aggregation, add_product, aggregate
from models_zoo.nn.dense import weight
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


CONVOLUTIONS: dict[str, Callable[..., Convolution]] = {
    "general": General,
    "gcn": GCN,
    "sage": partial(General, how="mean"),
    "graphconv": partial(General, how="sum"),
    "gin": GIN,
    "arma": ARMA,
    "tag": TAG,
}
