"""The one graph network: pre-process, message passing, post-process (You et al. 2020)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from models_zoo.blueprints import GraphBlueprint
from models_zoo.nn.base import Network
from models_zoo.nn.convolutions import CONVOLUTIONS
from models_zoo.nn.dense import Dense, Input
from models_zoo.nn.graph import Graph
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
        self.shape = shape
        first = Input(shape.inputs, _tail(blueprint, shape))
        self.pre = nn.Sequential(first, *_hidden(blueprint, shape, blueprint.pre_layers - 1))
        self.blocks = nn.ModuleList(Block(blueprint, shape, n) for n in range(blueprint.layers))
        hidden = _hidden(blueprint, shape, blueprint.post_layers - 1)
        self.post = nn.Sequential(*hidden, nn.Linear(shape.width, shape.outputs))
        if shape.extra_inputs:
            self.extras = nn.Linear(shape.extra_inputs, shape.width, bias=False)

    def forward(
        self,
        features: Tensor | SparseMatrix,
        graph: Graph,
        nodes: Tensor | None,
        extras: Tensor | None = None,
    ) -> Tensor:
        """Logits for those nodes or, without any, for each graph, which may have extra features."""
        x = self.pre(features)
        for block in self.blocks:
            x, graph = block(x, graph)
        if nodes is not None:
            return self.post(unit_rows(x.index_select(0, nodes)))
        x = graph.readout @ unit_rows(x)
        return self.post(x if extras is None else x + self.extras(extras))


def _hidden(blueprint: GraphBlueprint, shape: Shape, count: int) -> list[Dense]:
    return [Dense(shape.width, _tail(blueprint, shape)) for _ in range(count)]


def _tail(blueprint: GraphBlueprint, shape: Shape) -> Tail:
    return Tail(shape.width, blueprint.activation, blueprint.batch_norm, blueprint.dropout)
