"""The peer: the same designs as a PyTorch Geometric user would write them."""

from typing import Any

import torch
import torch_geometric.nn as gnn
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.data import Data
from torch_geometric.typing import OptTensor
from torch_geometric.utils import coalesce, remove_self_loops, scatter

from models_zoo.blueprints import GraphBlueprint
from models_zoo.nn.network import Shape

ACTIVATIONS = {"relu": nn.ReLU, "swish": nn.SiLU, "prelu": nn.PReLU}


class GeneralConv(gnn.MessagePassing):
    """It maps nodes before gathering, as GraphGym does. PyG's own maps each edge, and is slower."""

    def __init__(self, inputs: int, outputs: int, edge_inputs: int, aggr: str, bias: bool) -> None:
        super().__init__(aggr=aggr)
        self.lin_msg = nn.Linear(inputs, outputs, bias=False)
        self.lin_self = nn.Linear(inputs, outputs, bias=bias)
        self.lin_edge = nn.Linear(edge_inputs, outputs, bias=False) if edge_inputs else None

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: OptTensor = None) -> Tensor:
        return self.propagate(edge_index, x=self.lin_msg(x), edge_attr=edge_attr) + self.lin_self(x)

    def message(self, x_j: Tensor, edge_attr: OptTensor) -> Tensor:
        return x_j if self.lin_edge is None else x_j + self.lin_edge(edge_attr)


class PANPooling(gnn.TopKPooling):
    """PyG's own needs torch_sparse. This one is cheaper: it never builds the matrix of paths."""

    def __init__(self, width: int) -> None:
        super().__init__(1)
        self.select.weight.requires_grad_(False).fill_(1)
        self.lin = nn.Linear(width, 1, bias=False)
        self.beta = nn.Parameter(torch.full((2,), 0.5))
        self.energies = nn.Parameter(0.7 * torch.arange(4.0))

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Any, batch: Tensor) -> Any:
        def paths(vector: Tensor) -> Tensor:
            powers = [vector]
            for _ in range(3):
                powers.append(scatter(powers[-1][edge_index[0]], edge_index[1], 0, len(x)))
            return (-self.energies).exp() @ torch.stack(powers)

        scale = paths(x.new_ones(len(x))).rsqrt()
        score = self.beta[0] * self.lin(x).squeeze(1) + self.beta[1] * scale * paths(scale)
        return super().forward(x, edge_index, edge_attr, batch, attn=score)


class EdgePooling(gnn.EdgePooling):
    """PyG's, with the edge features carried along."""

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Any, batch: Tensor) -> Any:
        x, merged, batch, info = super().forward(x, edge_index, batch)
        if edge_attr is not None:
            merged, edge_attr = coalesce(info.cluster[edge_index], edge_attr, len(x), reduce="mean")
        return x, *remove_self_loops(merged, edge_attr), batch


POOLINGS = {"topk": gnn.TopKPooling, "sag": gnn.SAGPooling, "pan": PANPooling, "edge": EdgePooling}


def convolution(blueprint: GraphBlueprint, inputs: int, shape: Shape) -> nn.Module:
    width, bias = shape.width, not blueprint.batch_norm
    match blueprint.convolution:
        case "gcn":
            return gnn.GCNConv(inputs, width, bias=bias, cached=blueprint.pooling == "none")
        case "sage":
            return gnn.SAGEConv(inputs, width, bias=bias)
        case "graphconv":
            return gnn.GraphConv(inputs, width, bias=bias)
        case "gin":
            last = nn.Linear(width, width, bias=bias)
            return gnn.GINConv(nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), last))
        case "arma":
            return gnn.ARMAConv(inputs, width)
        case "tag":
            return gnn.TAGConv(inputs, width, bias=bias)
    return GeneralConv(inputs, width, shape.edge_inputs, blueprint.aggregation, bias)


class Network(nn.Module):
    def __init__(self, blueprint: GraphBlueprint, shape: Shape) -> None:
        super().__init__()
        self.blueprint, width = blueprint, shape.width

        def tail() -> list[nn.Module]:
            norm = [nn.BatchNorm1d(width)] if blueprint.batch_norm else []
            return [*norm, nn.Dropout(blueprint.dropout), ACTIVATIONS[blueprint.activation]()]

        def dense(sizes: list[int]) -> list[nn.Module]:
            linears = [nn.Linear(size, width, bias=not blueprint.batch_norm) for size in sizes]
            return [nn.Sequential(linear, *tail()) for linear in linears]

        self.pre = nn.Sequential(*dense([shape.inputs] + [width] * (blueprint.pre_layers - 1)))
        self.convs, self.tails, self.pools = nn.ModuleList(), nn.ModuleList(), nn.ModuleDict()
        inputs = width
        for layer in range(blueprint.layers):
            self.convs.append(convolution(blueprint, inputs, shape))
            self.tails.append(nn.Sequential(*tail()))
            inputs += width if blueprint.connectivity == "cat" else 0
            if blueprint.pools_after(layer):
                self.pools[str(layer)] = POOLINGS[blueprint.pooling](inputs)
        hidden = dense([width] * (blueprint.post_layers - 1))
        self.post = nn.Sequential(*hidden, nn.Linear(width, shape.outputs))

    def forward(self, data: Data, nodes: Tensor | None = None) -> Tensor:
        x, edge_index, edge_attr, batch = (
            self.pre(data.x),
            data.edge_index,
            data.edge_attr,
            data.batch,
        )
        for layer, (conv, tail) in enumerate(zip(self.convs, self.tails, strict=True)):
            out = tail(conv(x, edge_index) if edge_attr is None else conv(x, edge_index, edge_attr))
            if self.blueprint.connectivity == "sum":
                out = out + x
            elif self.blueprint.connectivity == "cat" and layer < len(self.convs) - 1:
                out = torch.cat([x, out], dim=1)
            x = out
            if str(layer) in self.pools:
                x, edge_index, edge_attr, batch, *_ = self.pools[str(layer)](
                    x, edge_index, edge_attr, batch
                )
        if nodes is None:
            return self.post(gnn.global_add_pool(F.normalize(x), batch, data.num_graphs))
        return self.post(F.normalize(x[nodes]))
