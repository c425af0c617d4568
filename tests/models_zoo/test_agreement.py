"""Our networks against PyG's layers, with the same weights, on random small graphs."""

from contextlib import contextmanager
from importlib import import_module
from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.func import functional_call
from torch_geometric.data import Batch

from benchmarks.pyg_model import Network
from benchmarks.pyg_training import as_pyg
from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets import Graphs
from models_zoo.datasets.graphs import Attributes, Links
from models_zoo.families import family_for
from models_zoo.nn.network import GraphNetwork
from models_zoo.nn.pooling import ranking
from tests.models_zoo.translation import pyg_weights


def random_graphs(level, sizes, density, edge_inputs, sparse, rng):
    """Low densities give isolated nodes, and a size of zero an empty graph."""
    owners = np.repeat(range(len(sizes)), sizes)
    count = len(owners)
    linked = (owners[:, None] == owners) & (rng.random((count, count)) < density)
    sources, targets = np.triu(linked).nonzero()
    edges = Attributes.of("edge", len(sources), rng.normal(size=(len(sources), edge_inputs)))
    features = rng.normal(size=(count, 60 if sparse else 5))
    if sparse:
        features *= rng.random(features.shape).argsort(axis=1) < 4
    return Graphs(
        level=level,
        starts=np.cumsum([0, *sizes]) if level == "graph" else np.array([0, count]),
        nodes=Attributes.of("node", count, features),
        links=Links.between(count, sources, targets, edges),
    )


def option(name):
    return st.sampled_from(GraphBlueprint.settings()[name].options)


def check(level, data, edge_inputs, device="cpu", **fixed):
    free = {
        name: option(name) for name in ("connectivity", "activation", "batch_norm", "aggregation")
    }
    free |= dict.fromkeys(("pre_layers", "post_layers"), st.integers(1, 2))
    free |= {"layers": st.integers(2, 3), "width": st.sampled_from([7, 16, 21, 44])}
    blueprint = data.draw(st.builds(GraphBlueprint, **free | fixed))
    seed, density = data.draw(st.integers(0, 10**6)), data.draw(st.sampled_from([0.3, 0, 0.1, 1]))
    sizes = [9, 12, 10, 11, *data.draw(st.lists(st.integers(0, 9), max_size=4))]
    rng = np.random.default_rng(torch.manual_seed(seed).initial_seed())
    graphs = random_graphs(level, sizes, density, edge_inputs, data.draw(st.booleans()), rng)

    everything = np.arange(len(graphs))
    family = family_for(level).fitted(graphs, everything, 3, torch.device(device))
    examples = everything if level == "graph" else everything[:: data.draw(st.integers(1, 6))]
    (batch,) = family.loader(examples).in_order(blueprint, np.inf)
    ours = GraphNetwork(blueprint, family.shape(blueprint)).to(device)
    theirs = Network(blueprint, ours.shape).to(device)
    inputs = (
        Batch.from_data_list(as_pyg(family, np.zeros(len(graphs), int))).to(device),
        family.tensor(examples) if level == "node" else None,
    )
    for training in (True, False):  # the second reads the statistics that the first has kept
        results = []
        for logits in (
            batch.logits(ours.train(training)),
            functional_call(theirs.train(training), pyg_weights(ours, theirs), inputs),
        ):
            gradients = torch.autograd.grad(
                logits.sin().sum(), ours.parameters(), allow_unused=True
            )
            results.append([logits, *gradients])
        largest = max(t.abs().max().item() for t in results[1] if t is not None)
        for own, expected in zip(*results, strict=True):
            if expected is not None:  # ARMA's second bias and an unused edge map have no match
                torch.testing.assert_close(own, expected, rtol=1e-3, atol=2e-4 * largest)
        torch.testing.assert_close(results[0][0], results[1][0], rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("convolution", GraphBlueprint.settings()["convolution"].options[:7])
@settings(max_examples=15)
@given(data=st.data(), level=st.sampled_from(["node", "graph"]))
def test_convolutions_agree(device, convolution, data, level):
    check(level, data, 0, device, convolution=st.just(convolution))


@pytest.mark.parametrize("aggregation", GraphBlueprint.settings()["aggregation"].options)
@settings(max_examples=15)
@given(data=st.data(), level=st.sampled_from(["node", "graph"]))
def test_edge_features_agree(device, aggregation, data, level):
    check(level, data, 3, device, aggregation=st.just(aggregation))


@pytest.mark.parametrize("pooling", GraphBlueprint.settings()["pooling"].options[1:])
@settings(max_examples=20)
@given(data=st.data(), edge_inputs=st.sampled_from([0, 3]))
def test_poolings_agree(device, pooling, data, edge_inputs):
    # PyG renumbers nodes as it merges them, so a second merge would break ties in another order.
    loops = st.just(9) if pooling == "edge" else st.sampled_from([1, 9])
    with ties_broken_as_ours():
        check("graph", data, edge_inputs, device, pooling=st.just(pooling), pool_loop=loops)


@contextmanager
def ties_broken_as_ours():
    """PyG leaves ties to an unstable sort, and alike nodes tie, as do all edges into leaves."""
    selection, raw = import_module("torch_geometric.nn.pool.select.topk"), []
    topk = selection.topk

    def tanh(scores):
        raw.append(scores)  # large ones would all tie at 1.0
        return scores.tanh()

    def best_half(gates, ratio, batch, min_score):
        return topk(-ranking(raw.pop()).argsort().float(), ratio, batch).sort().values

    with (
        patch("torch.argsort", lambda scores, descending: ranking(scores)),
        patch.multiple(selection, topk=best_half, activation_resolver=lambda name: tanh),
    ):
        yield
