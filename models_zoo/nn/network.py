"""The one graph network: pre-process, message passing, post-process (You et al. 2020)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from models_zoo.blueprints import GraphBlueprint
from models_zoo.nn.base import Network
from models_zoo.nn.convolutions import CONVOLUTIONS
from models_zoo.nn.dense import Dense, Input, weight
from models_zoo.nn.graph import Graph
from models_zoo.nn.hints import Hints, Wholes
from models_zoo.nn.kernels import walks
from models_zoo.nn.lengths import unit_rows
from models_zoo.nn.pooling import POOLINGS
from models_zoo.nn.sparse import SparseMatrix
from models_zoo.nn.tail import Tail


@dataclass(frozen=True)
class Shape:
    inputs: int
    edge_inputs: int
    width: int
    outputs: int
    extra_inputs: int = 0
    descriptors: int = 0


class Block(nn.Module):
    def __init__(self, blueprint: GraphBlueprint, shape: Shape, layer: int) -> None:
        super().__init__()
        concatenates = blueprint.connectivity == "cat"
        inputs = shape.width * (layer + 1 if concatenates else 1)
        options = {"how": blueprint.aggregation} if blueprint.convolution == "general" else {}
        convolution = CONVOLUTIONS[blueprint.convolution]
        self.convolution = convolution(inputs, shape.width, shape.edge_inputs, **options)
        self.tail = _tail(blueprint, shape)
        self.adds = blueprint.connectivity == "sum"
        self.concatenates = concatenates and layer < blueprint.layers - 1
        outputs = shape.width + (inputs if self.concatenates else 0)
        self.pooling = (
            POOLINGS[blueprint.pooling](outputs) if blueprint.pools_after(layer) else None
        )

    def forward(self, x: Tensor, graph: Graph) -> tuple[Tensor, Graph]:
        out = self.tail(self.convolution(x, graph), residual=x if self.adds else None)
        if self.concatenates:
            out = torch.cat([x, out], dim=1)
        return self.pooling(out, graph) if self.pooling else (out, graph)


class GraphNetwork(Network):
    def __init__(self, blueprint: GraphBlueprint, shape: Shape) -> None:
        super().__init__()
        self.blueprint, self.shape = blueprint, shape
        first = Input(shape.inputs, _tail(blueprint, shape), blueprint.input_dropout)
        self.pre = nn.Sequential(first, *_hidden(blueprint, shape, blueprint.pre_layers - 1))
        self.blocks = nn.ModuleList(Block(blueprint, shape, n) for n in range(blueprint.layers))
        hidden = _hidden(blueprint, shape, blueprint.post_layers - 1)
        self.post = nn.Sequential(*hidden, nn.Linear(shape.width, shape.outputs))
        if shape.extra_inputs:
            self.extras = nn.Linear(shape.extra_inputs, shape.width, bias=False)
        self.walks = weight(walks.STEPS, shape.width) if blueprint.random_walks else None
        has_hints = blueprint.fingerprint or (blueprint.descriptors and shape.descriptors)
        self.hints = Hints(blueprint, shape.width, shape.descriptors) if has_hints else None

    def forward(
        self,
        features: Tensor | SparseMatrix,
        graph: Graph,
        nodes: Tensor | None,
        wholes: Wholes | None = None,
    ) -> Tensor:
        """Logits for those nodes or, without any, for each graph."""
        blueprint, x = self.blueprint, self.pre(features)
        if self.walks is not None:
            x = x + graph.returns @ self.walks
        if self.training and blueprint.edge_dropout:
            graph = graph.thinned(blueprint.edge_dropout)
        views = []
        for block in self.blocks:
            if blueprint.jumping != "last":
                views.append(self._view(x, graph, nodes))
            x, graph = block(x, graph)
        x = self._view(x, graph, nodes)
        if views:
            stack = torch.stack([*views, x])
            x = stack.mean(dim=0) if blueprint.jumping == "mean" else stack.amax(dim=0)
        if wholes and self.shape.extra_inputs:
            x = x + self.extras(wholes.extras)
        *hidden, last = self.post
        for layer in hidden:
            x = layer(x)
        return last(x + self.hints(wholes) if self.hints else x)

    def output_bias(self) -> Tensor:
        return self.post[-1].get_parameter("bias")

    def _view(self, x: Tensor, graph: Graph, nodes: Tensor | None) -> Tensor:
        """A row for each example, from the latest layer's columns."""
        x = x if x.shape[1] == self.shape.width else x[:, -self.shape.width :]
        x = x if nodes is None else x.index_select(0, nodes)
        x = unit_rows(x) if self.blueprint.unit_length else x
        return graph.read_out(x, self.blueprint.readout) if nodes is None else x


def _hidden(blueprint: GraphBlueprint, shape: Shape, count: int) -> list[Dense]:
    return [Dense(shape.width, _tail(blueprint, shape)) for _ in range(count)]


def _tail(blueprint: GraphBlueprint, shape: Shape) -> Tail:
    return Tail(shape.width, blueprint.activation, blueprint.norm, blueprint.dropout)
