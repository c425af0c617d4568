"""Our weights under PyG's names, still attached to our parameters, so that gradients compare."""

import torch
from torch import nn

from models_zoo.nn import convolutions, pooling


def pyg_weights(ours, theirs):
    found = {}
    names = {module: name for name, module in theirs.named_modules()}

    def give(module, **weights):
        found.update({f"{names[module]}.{name}": weight for name, weight in weights.items()})

    def give_tail(tail, layers, biased):
        for layer in layers:
            if isinstance(layer, nn.BatchNorm1d):
                give(layer, weight=tail.weight, bias=tail.bias)
            elif isinstance(layer, nn.PReLU):
                give(layer, weight=tail.slope)
        if tail.weight is None and biased is not None:
            give(biased, bias=tail.bias)

    for dense, layers in zip(
        [*ours.pre, *ours.post[:-1]], [*theirs.pre, *theirs.post[:-1]], strict=True
    ):
        give(layers[0], weight=dense.weight.T)
        give_tail(dense.tail, layers, layers[0])
    give(theirs.post[-1], weight=ours.post[-1].weight, bias=ours.post[-1].bias)
    for number, block in enumerate(ours.blocks):
        biased = give_convolution(give, block.convolution, theirs.convs[number])
        give_tail(block.tail, theirs.tails[number], biased)
        if block.pooling:
            give_pooling(give, block.pooling, theirs.pools[str(number)])
    return found


def give_convolution(give, ours, theirs):
    """Returns the part of theirs that holds the last bias."""
    match ours:
        case convolutions.GCN():
            give(theirs.lin, weight=ours.weight.T)
            return theirs
        case convolutions.GIN():
            give(theirs.nn[0], weight=ours.weight.T, bias=ours.hidden.bias)
            give(theirs.nn[2], weight=ours.output.T)
            return theirs.nn[2]
        case convolutions.TAG():
            for linear, weight in zip(theirs.lins[::-1], [ours.weight, *ours.nearer], strict=True):
                give(linear, weight=weight.T)
            return theirs
        case convolutions.ARMA():
            message, root = ours.weight.chunk(2, dim=1)
            give(theirs, init_weight=message[None], root_weight=root[None, None])
            give(theirs, bias=ours.rectifier.bias[None, None, None])
            return None
    message, root, *edge = (m for m in theirs.children() if hasattr(m, "weight"))
    for linear, weight in zip(
        [message, root, *edge], [*ours.weight.chunk(2, dim=1), ours.edge], strict=False
    ):
        give(linear, weight=weight.T)
    return root if message.bias is None else message


def give_pooling(give, ours, theirs):
    match ours:
        case pooling.TopK():
            give(theirs.select, weight=ours.direction.T)
        case pooling.SAG():
            message, root = ours.message_and_root.T.split(1)
            give(theirs.gnn.lin_rel, weight=message, bias=ours.bias)
            give(theirs.gnn.lin_root, weight=root)
            give(theirs.select, weight=ours.bias.new_ones(1, 1))
        case pooling.PAN():
            give(theirs.lin, weight=ours.direction.T)
            give(theirs, beta=ours.blend, energies=ours.energies)
        case pooling.EdgeContraction():
            for_targets = theirs.lin.weight[:, len(ours.direction) :]
            give(theirs.lin, weight=torch.cat([ours.direction.T, for_targets], dim=1))
