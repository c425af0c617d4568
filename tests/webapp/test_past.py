import pytest

from models_zoo.datasets import DataOptions, report
from models_zoo.datasets.reading import read_dataset
from models_zoo.priors import priors_for
from models_zoo.spaces import space_for
from search import Study
from tests.samples import node_arrays, write_npz, write_tu
from tests.webapp.test_loop import launch, play, start
from webapp.accounts.services import user_named
from webapp.datasets.services import adopt
from webapp.searches import steering, summary

NO_DATA = {"nodes": 0, "edges": 0}


def finished(owner, data):
    search = launch(adopt(owner, "data", data), 2)
    play(search, [0.25, "NaN", 0.9])
    return search


def test_a_search_learns_from_its_owners_searches_on_other_data(user, dataset, tmp_path):
    other = read_dataset(write_npz(tmp_path / "other.npz", **node_arrays(150)))
    finished(user, other)
    latest = finished(user, other)
    finished(user_named("stranger"), other)
    finished(user, read_dataset(write_tu(tmp_path / "graphs.zip")))
    finished(user, read_dataset(tmp_path / "nodes.npz", DataOptions(split_seed=1)))
    search = launch(dataset, 2)
    assert summary.past(search) == [f"search {latest.pk}"]
    steering.delete(latest)
    assert start()[1]["past"] == [[[{"layers": 0}, 0.25], [{"layers": 1}, None]]]


def test_priors_come_with_the_default_space_unless_refused(dataset):
    assert summary.past(launch(dataset, 2, "default"))
    assert not summary.past(launch(dataset, 2, "default", past=False))


@pytest.mark.parametrize("kind", ["node", "graph", "molecule"])
def test_each_prior_fits_its_default_space_and_teaches_something(kind):
    space, priors = space_for(kind, "default"), priors_for(kind, NO_DATA)
    names = {dimension.name for dimension in space.dimensions}
    assert all(design.keys() == names for record in priors.values() for design, *_ in record)
    study = Study(space, past=list(priors.values()))
    assert len(study.strategy.memory) == len(priors) >= 3


@pytest.mark.parametrize("name", ["cora-planetoid.zip", "cora-linqs.zip", "cora.npz"])
def test_no_data_set_is_searched_with_its_own_prior(shared, name):
    offered = priors_for("node", report(read_dataset(shared / "node" / name)))
    assert priors_for("node", NO_DATA).keys() - offered.keys() == {"Cora"}
