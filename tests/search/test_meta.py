import numpy as np
import pytest
import torch
from torch_geometric.nn import GINEConv

from search import Trial
from search.graph import DesignGraph
from search.meta import instances
from search.meta.encoding import design_features
from search.meta.fitting import feeding_arcs
from search.meta.loss import meta_loss
from search.meta.messages import Arcs, gather
from search.meta.model import LAYERS, MetaGNN
from search.schedule import Schedule
from tests.search.test_strategies import HILL


@pytest.fixture
def subgraph():
    rng = np.random.default_rng(0)
    return DesignGraph(HILL).around(
        HILL.encode([HILL.sample(rng) for _ in range(3)]), 4, 10**6, rng
    )


def test_messages_agree_with_gine(subgraph):
    torch.manual_seed(0)
    inputs = [torch.randn(rows, 7, requires_grad=True) for rows in (len(subgraph.codes), 5)]
    arcs = torch.from_numpy(np.stack([subgraph.sources, subgraph.targets]))
    theirs = GINEConv(torch.nn.Identity())(inputs[0], arcs, inputs[1][subgraph.relations])
    ours = gather(*inputs, Arcs.into(subgraph, len(subgraph.codes)))
    results = [(out, *torch.autograd.grad(out.sin().sum(), inputs)) for out in (ours, theirs)]
    torch.testing.assert_close(*results, atol=1e-3, rtol=1e-4)


def test_the_feeding_rows_give_the_whole_graphs_predictions(subgraph):
    features = torch.from_numpy(design_features(HILL, subgraph.codes))
    model = MetaGNN(features.shape[1], 5, None).eval()
    whole = model(features, [Arcs.into(subgraph, len(features))] * LAYERS, None)
    feeding = feeding_arcs(subgraph, 3)
    assert feeding[0].rows < len(features) / 4
    torch.testing.assert_close(model(features, feeding, None), whole[:3])


def test_labels_spread_by_equation_one(subgraph):
    size = len(subgraph.codes)
    adjacency = np.zeros((size, size))
    adjacency[subgraph.targets, subgraph.sources] = 1
    scale = adjacency.sum(axis=1) ** -0.5
    hits = np.array([[1, 0], [1, 1], [0, 1]])
    labels = np.pad(hits, ((0, size - 3), (0, 0)))
    for _ in range(3):
        labels = 0.9 * (scale[:, None] * adjacency * scale) @ labels + 0.1 * labels
    np.testing.assert_allclose(instances.propagate(subgraph, 3) @ hits, labels, atol=1e-6)


def test_contested_examples_are_likelier_to_be_critical():
    contested = np.arange(20_000) % 2 == 0
    anchors = [Trial(0, {}, hits=np.ones(20_000, bool)), Trial(1, {}, hits=~contested)]
    drawn = instances.critical_instances(anchors, np.random.default_rng(0))
    assert drawn.shape == (2, 1024)
    assert np.mean(drawn[0] != drawn[1]) == pytest.approx(2 / 3, abs=0.05)  # e^ln 2 against e^0


def test_the_loss_is_squared_error_plus_ranking_without_ties():
    predicted, actual = torch.tensor([0.0, 0.1, 0.3]), torch.tensor([1.0, 1.0, 0.0])
    ranking = torch.sigmoid(torch.tensor([3.0, 2.0])).mean()
    assert meta_loss(predicted, actual) == pytest.approx((1 + 0.81 + 0.09) / 3 + 0.01 * ranking)


def test_a_proposal_never_sees_results_that_might_not_have_arrived():
    schedule = Schedule(budget=30, concurrency=2)
    trials = [Trial(number, {}, done=True, score=number) for number in range(5)]
    assert [trial.score for trial in schedule.history(trials)] == [0, 1, 2, None, None]
    assert [trial.number for trial in schedule.finalists(trials)] == [4, 3, 2]
    trials[2].done = False
    assert not schedule.may_propose(trials)
