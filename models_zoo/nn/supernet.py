"""Every design of a space in one network, which mixes its choices by given shares."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any

from torch import Tensor, nn

from models_zoo.nn.aggregation import aggregate
from models_zoo.nn.convolutions import General
from models_zoo.nn.dense import weight
from models_zoo.nn.graph import Graph
from models_zoo.nn.lengths import unit_rows
from models_zoo.nn.network import Shape
from models_zoo.nn.sparse import SparseMatrix, dropped
from models_zoo.nn.tail import Tail

Options = Mapping[str, tuple[Any, ...]]
Shares = Mapping[str, Mapping[Any, Any]]
"""For each dimension, a share for some of its values. Those left out cost nothing."""


def _mixed(parts: Iterable[tuple[Any, Tensor]]) -> Tensor:
    first, *others = (share * part for share, part in parts)
    return sum(others, first)


def _evenly_mixed(parts: list[tuple[Any, Tensor]]) -> Tensor:
    """Mixed at one scale, or a sum would win by its size alone.

    The sizes are then mixed too, or a design whose sums explode would look sound.
    """
    if len(parts) == 1:
        return parts[0][1]
    sized = [(share, part, (part.square().mean() + 1e-6).sqrt()) for share, part in parts]
    scale = _mixed((share, size) for share, _, size in sized)
    return _mixed((share * scale / size, part) for share, part, size in sized)


class MixedTail(nn.Module):
    def __init__(self, width: int, options: Options) -> None:
        super().__init__()
        self.kinds = list(product(options["activation"], options["batch_norm"]))
        tails = (Tail(width, name, "batch" if norm else "none") for name, norm in self.kinds)
        self.tails = nn.ModuleList(tails)

    def forward(self, x: Tensor, shares: Shares, dropout: float) -> Tensor:
        out = _mixed(
            (share * other, self.tails[self.kinds.index((name, norm))](x))
            for name, share in shares["activation"].items()
            for norm, other in shares["batch_norm"].items()
        )
        return dropped(out, dropout) if dropout else out


class MixedDense(nn.Module):
    def __init__(self, inputs: int, width: int, options: Options) -> None:
        super().__init__()
        self.weight, self.tail = weight(inputs, width), MixedTail(width, options)

    def forward(self, x: Tensor | SparseMatrix, shares: Shares, dropout: float) -> Tensor:
        return self.tail(x @ self.weight, shares, dropout)


class MixedBlock(General):
    """The aggregations share their weights, which could otherwise make up for any share."""

    def __init__(self, shape: Shape, options: Options) -> None:
        super().__init__(shape.width, shape.width, shape.edge_inputs, "mean")
        self.tail = MixedTail(shape.width, options)

    def mixed(self, x: Tensor, graph: Graph, shares: Shares, dropout: float) -> Tensor:
        mapped = x @ self.weight
        parts = [
            (share, aggregate(mapped, graph, how, self.edge, rooted=True))
            for how, share in shares["aggregation"].items()
        ]
        out = self.tail(_evenly_mixed(parts), shares, dropout)
        return out + shares["connectivity"]["sum"] * x if "sum" in shares["connectivity"] else out


class Supernet(nn.Module):
    """It stays in training mode, as running statistics would mix those of different designs."""

    def __init__(self, shape: Shape, options: Options) -> None:
        super().__init__()
        width, depths = shape.width, {n: int(max(options[n])) for n in options if "layers" in n}
        inputs = [shape.inputs, *[width] * (depths["pre_layers"] - 1)]
        self.pre = nn.ModuleList(MixedDense(each, width, options) for each in inputs)
        self.blocks: Any = nn.ModuleList(
            MixedBlock(shape, options) for _ in range(depths["layers"])
        )
        self.post = nn.ModuleList(
            MixedDense(width, width, options) for _ in range(depths["post_layers"] - 1)
        )
        self.last = nn.Linear(width, shape.outputs)

    def forward(self, arguments: tuple[Any, ...], shares: Shares, dropout: float) -> Tensor:
        features, graph, nodes, *_ = arguments
        x = _stacked(features, shares["pre_layers"], lambda n, x: self.pre[n](x, shares, dropout))
        x = _stacked(
            x, shares["layers"], lambda n, x: self.blocks[n].mixed(x, graph, shares, dropout)
        )
        x = unit_rows(x if nodes is None else x.index_select(0, nodes))
        x = graph.read_out(x, "sum") if nodes is None else x
        hidden = {depth - 1: share for depth, share in shares["post_layers"].items()}
        return self.last(_stacked(x, hidden, lambda n, x: self.post[n](x, shares, dropout)))


def _stacked(x: Any, depths: Mapping[Any, Any], layer: Callable[[int, Any], Tensor]) -> Tensor:
    """A mixture of what the first few layers give, for each of those depths."""
    states = [x]
    for number in range(int(max(depths))):
        states.append(layer(number, states[-1]))
    return _mixed((share, states[int(depth)]) for depth, share in depths.items())
