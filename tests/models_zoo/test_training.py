from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch

from models_zoo.blueprints import GraphBlueprint
from models_zoo.blueprints.graph import REFERENCES
from models_zoo.datasets.reading import read_dataset
from models_zoo.datasets.splits import TEST, TRAIN
from models_zoo.errors import TrainingError
from models_zoo.nn.budget import matched_width
from models_zoo.nn.network import GraphNetwork, Shape
from models_zoo.run import Run
from models_zoo.runtime import within_memory
from models_zoo.spaces import space_for
from models_zoo.training import Trainer
from search.course import Course
from tests.samples import tu_tables, write_npz, write_tu


@pytest.fixture
def nodes(tmp_path):
    return read_dataset(write_npz(tmp_path / "g.npz"))


@pytest.fixture
def rings(tmp_path):
    return read_dataset(write_tu(tmp_path / "g.zip", tu_tables(200)))


@pytest.mark.parametrize("convolution", GraphBlueprint.settings()["convolution"].options)
def test_every_convolution_learns(nodes, convolution):
    losses = []
    blueprint = GraphBlueprint(layers=2, convolution=convolution)
    outcome = Trainer(nodes).train(
        blueprint, Course(30), 0, lambda epoch: losses.append(epoch.loss)
    )
    assert losses[-1] < losses[0] / 2
    assert outcome.best.score == outcome.best.hits.mean() > 0.6


@pytest.mark.parametrize("pooling", GraphBlueprint.settings()["pooling"].options)
def test_every_pooling_learns(rings, pooling):
    blueprint = GraphBlueprint(pooling=pooling, aggregation="sum", width=16, batch_size=32)
    assert Trainer(rings).train(blueprint, Course(10), 0).best.score > 0.95


def test_graphs_without_edges_or_nodes_get_a_row_each(tmp_path):
    """Sizes 1, 2, 0, 1 and 0, without any edge, and batches of one graph."""
    owners = [5 * group + graph for group in range(8) for graph in (1, 2, 2, 4)]
    tables = {"A": [], "graph_indicator": owners, "graph_labels": [0, 1] * 20}
    trainer = Trainer(read_dataset(write_tu(tmp_path / "g.zip", tables)))
    layers = [{"convolution": name} for name in GraphBlueprint.settings()["convolution"].options]
    for layer, pooling in product(
        [*layers, {"aggregation": "max"}], GraphBlueprint.settings()["pooling"].options
    ):
        blueprint = GraphBlueprint(pooling=pooling, pool_loop=1, width=4, batch_size=1, **layer)
        assert len(trainer.train(blueprint, Course(1), 0).best.hits) == 4


def test_every_training_graph_is_in_each_epoch_once(rings):
    loader, rng = Trainer(rings).training, np.random.default_rng(0)
    epochs = [
        torch.cat(
            [batch.places for batch in loader.shuffled(GraphBlueprint(batch_size=53), np.inf, rng)]
        )
        for _ in range(2)
    ]
    assert all(sorted(places.tolist()) == list(range(len(rings.part(TRAIN)))) for places in epochs)
    assert epochs[0].tolist() != epochs[1].tolist()


@pytest.mark.parametrize("data", ["nodes", "rings"])
def test_weights_depend_on_the_seed_alone(request, data):
    """Not on the test labels, nor on what the trainer did before."""
    dataset, blueprint = request.getfixturevalue(data), GraphBlueprint(dropout=0.3, width=16)
    labels, test = dataset.targets.values.copy(), dataset.part(TEST)
    labels[test] = np.random.default_rng(0).permutation(labels[test])
    used = Trainer(replace(dataset, targets=replace(dataset.targets, values=labels)))
    other_seed = used.train(blueprint, Course(4), seed=2).weights
    fresh = Trainer(dataset).train(blueprint, Course(4), seed=1).weights
    torch.testing.assert_close(
        used.train(blueprint, Course(4), seed=1).weights, fresh, rtol=0, atol=0
    )
    assert not torch.equal(other_seed["pre.0.weight"], fresh["pre.0.weight"])


def test_reusing_the_validations_first_product_changes_nothing(nodes):
    runs = [Run(Trainer(nodes), GraphBlueprint(), Course(4), seed=0) for _ in range(2)]
    first = runs[0].network.pre[0]
    for number in range(1, 5):
        for run in runs:
            run.review(number, run.learn())
        assert first.validated
        first.validated = None
    torch.testing.assert_close(*(run.network.state_dict() for run in runs), rtol=0, atol=0)


def test_features_are_scaled_by_the_training_part_only(nodes):
    training = nodes.inputs.nodes.numbers[nodes.part(TRAIN)]
    np.testing.assert_allclose(
        Trainer(nodes).family.featuriser.nodes.shift, training.mean(0), atol=1e-6
    )


def test_a_diverging_design_fails_with_its_cause(nodes):
    with pytest.raises(TrainingError, match="NaN"):
        Trainer(nodes).train(GraphBlueprint(lr=1e12, batch_norm=False, layers=8), Course(30), 0)


def test_running_out_of_memory_is_a_failure_with_its_cause():
    with pytest.raises(TrainingError, match="out of memory"), within_memory():
        torch.empty(2**55)


@pytest.mark.parametrize(
    ("level", "preset"),
    [("node", "paper-node"), ("node", "paper-reddit"), ("graph", "paper-graph")],
)
def test_designs_have_about_the_references_parameters(level, preset):
    space, rng, reference = (
        space_for(level, preset),
        np.random.default_rng(0),
        REFERENCES[level],
    )

    def size(blueprint):
        return GraphNetwork(blueprint, Shape(1, 0, matched_width(blueprint, reference), 1)).size

    for _ in range(25):
        assert size(GraphBlueprint(**space.sample(rng))) == pytest.approx(size(reference), rel=0.13)
