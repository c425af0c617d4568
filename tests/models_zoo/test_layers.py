"""The layers beyond the paper's, each against PyG or a plain loop."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem
from torch.func import functional_call
from torch_geometric import nn as pyg
from torch_geometric.data import Data
from torch_geometric.transforms import AddRandomWalkPE

from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets import chemistry
from models_zoo.families import family_for
from models_zoo.fingerprints import fingerprints
from models_zoo.nn.convolutions import CONVOLUTIONS
from models_zoo.nn.kernels import walks
from models_zoo.nn.sparse import SparseMatrix
from tests.models_zoo.test_agreement import random_graphs

WIDTH = 20


def batch_of(sizes, density, edge_inputs=0, seed=0, device="cpu", sparse=False):
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    graphs, everything = (
        random_graphs("graph", sizes, density, edge_inputs, sparse, rng),
        np.arange(len(sizes)),
    )
    family = family_for("graph").fitted(graphs, everything, 1, torch.device(device))
    return family.collate(everything, everything).arguments[:2]


def edge_index(graph):
    return torch.stack([graph.sources, graph.targets]).long()


def gat(layer, x, graph):
    source, target = layer.attention.T[:, None, None]
    weights = {"lin.weight": layer.weight.T, "att_src": source, "att_dst": target}
    return functional_call(pyg.GATConv(5, WIDTH, bias=False), weights, (x, edge_index(graph)))


def gated(layer, x, graph):
    theirs = pyg.ResGatedGraphConv(5, WIDTH, aggr="mean", bias=False)
    maps = zip(("value", "key", "query", "skip"), layer.weight.T.chunk(4), strict=True)
    weights = {f"lin_{name}.weight": weight for name, weight in maps}
    weights |= {f"lin_{name}.bias": x.new_zeros(WIDTH) for name in ("value", "key", "query")}
    return functional_call(theirs, weights, (x, edge_index(graph)))


def gine(layer, x, graph):
    theirs = pyg.GINEConv(torch.nn.Identity()).to(x.device)
    summed = theirs(x, edge_index(graph), graph.edge_features @ layer.edge)
    return (summed @ layer.weight + layer.hidden.bias).relu() @ layer.output


def directed(layer, x, graph):
    (sources, targets), (messages, root) = edge_index(graph), (x @ layer.weight).chunk(2, dim=1)
    first = (messages[sources] + graph.edge_features @ layer.edge).relu()
    feeds = (sources[:, None] == targets) & (targets[:, None] != sources)
    return root.index_add(0, targets, (first + feeds.float() @ first @ layer.onward).relu())


@pytest.mark.parametrize(
    ("reference", "edge_inputs"), [(gat, 0), (gated, 0), (gine, 3), (directed, 3)]
)
@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), density=st.sampled_from([0.3, 0, 0.1, 1]))
def test_convolutions_agree(device, reference, edge_inputs, seed, density):
    x, graph = batch_of([9, 0, 12, 1], density, edge_inputs, seed, device)
    layer = CONVOLUTIONS[reference.__name__](5, WIDTH, edge_inputs).to(device)
    inputs, results = [x.requires_grad_(), *layer.parameters()], []
    for out in (layer(x, graph), reference(layer, x, graph)):
        results.append([out, *torch.autograd.grad(out.sin().sum(), inputs)])
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("how", ["sum", "mean", "max"])
def test_readouts_agree(how):
    x, graph = batch_of([9, 0, 12, 0], 0.3)
    theirs = pyg.resolver.aggregation_resolver(how)(x, graph.owners.long(), dim_size=4)
    torch.testing.assert_close(graph.read_out(x, how), theirs)


def test_random_walks_agree():
    x, graph = batch_of([9, 0, 30, 1], 0.2)
    data = AddRandomWalkPE(walks.STEPS + 1)(Data(x, edge_index(graph)))
    torch.testing.assert_close(graph.returns, data.random_walk_pe[:, 1:])


def test_random_walks_on_a_large_graph_are_right_on_average():
    _, graph = batch_of([walks.EXACT_NODES + 1], 0.002)
    after_two = (
        graph.adjacency @ (1 / graph.degrees.clamp(1)[:, None]) / graph.degrees.clamp(1)[:, None]
    )
    assert (graph.returns[:, 0] - after_two[:, 0]).abs().mean() < 0.05 * after_two.mean()


def test_edges_are_dropped_in_both_directions_with_their_features():
    _, graph = batch_of([60], 0.5, edge_inputs=1)
    thin = graph.thinned(0.3)
    assert len(thin.sources) == pytest.approx(0.7 * len(graph.sources), rel=0.07)
    whole, kept = (
        dict(zip(map(tuple, edge_index(g).T.tolist()), g.edge_features.tolist(), strict=True))
        for g in (graph, thin)
    )
    assert all(whole[pair] == features == kept[pair[::-1]] for pair, features in kept.items())


def test_sparse_dropout_has_the_gradient_of_its_own_mask():
    x, _ = batch_of([50], 0.1, sparse=True)
    assert isinstance(x, SparseMatrix)
    dropped, weight = x.dropped(0.5), torch.eye(60, requires_grad=True)
    (dense := dropped @ weight).square().sum().backward()
    assert 70 < dense.count_nonzero() < 130
    torch.testing.assert_close(weight.grad, 2 * dense.T @ dense)


def test_fingerprints_and_descriptors_do_not_depend_on_spelling():
    aspirin = Chem.MolFromSmiles("CC(=O)Oc1ccccc1C(=O)O")
    spellings = Chem.MolToRandomSmilesVect(aspirin, 3, randomSeed=1)
    graphs = chemistry.read(
        [*spellings, "CC(=O)Oc1ccc(cc1)C(=O)O", "?"], chemistry.from_smiles
    ).graphs
    *same, isomer, invalid = fingerprints(graphs).toarray()
    assert all(np.array_equal(each, same[0]) for each in same)
    assert 0.3 < np.minimum(isomer, same[0]).sum() / isomer.sum() < 0.9
    assert not invalid.any()
    np.testing.assert_allclose(
        graphs.descriptors.numbers[:2], graphs.descriptors.numbers[1:3], 1e-5
    )


@pytest.mark.parametrize("convolution", ["gcn", "sage", "gat", "gated", "gine", "directed"])
def test_the_cost_grows_with_width_and_depth(convolution):
    graphs = random_graphs("node", [30], 0.2, 0, False, np.random.default_rng(0))
    family = family_for("node").fitted(graphs, np.arange(30), 2, torch.device("cpu"))
    small, wide, deep = (
        family.cost(GraphBlueprint(convolution=convolution, width=width, layers=layers))
        for width, layers in ((32, 2), (64, 2), (32, 4))
    )
    assert small * 1.5 < min(wide, deep)
