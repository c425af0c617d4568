import numpy as np
import pytest

from models_zoo.datasets.reading import read_dataset
from models_zoo.one_shot import METHODS
from models_zoo.one_shot.darts import PATIENCE
from models_zoo.spaces import space_for
from models_zoo.training import Trainer
from search import Space
from tests.samples import write_npz, write_tu

every_method = pytest.mark.parametrize("method", METHODS)
SPACE = {
    "layers": {"ordered": [1, 2]},
    "activation": {"choice": ["relu", "swish"]},
    "aggregation": {"choice": ["mean", "max", "sum"]},
    "width": {"ordered": [16]},
}


def stars(path):
    """A hub's label says if it has many leaves. They are alike, so only their sum can tell."""
    rng, hubs = np.random.default_rng(0), 300
    degrees = rng.integers(2, 14, hubs)
    owners = np.repeat(np.arange(hubs), degrees)
    return write_npz(
        path,
        node_features=np.append(rng.random(hubs), np.full(len(owners), 2))[:, None],
        node_labels=np.append(degrees > 7, np.full(len(owners), np.nan)),
        edges=np.column_stack([owners, hubs + np.arange(len(owners))]),
    )


@every_method
@pytest.mark.parametrize("seed", range(2))
def test_the_one_aggregation_that_solves_the_task_is_chosen(method, seed, tmp_path):
    trainer = Trainer(read_dataset(stars(tmp_path / "stars.npz")))
    weighing = METHODS[method](trainer, Space.from_dict({"dimensions": SPACE}), seed, 1)
    mean, maximum, total = weighing.search(60, np.inf, lambda report: None)["aggregation"]
    assert total > max(mean, maximum)


@every_method
def test_the_papers_supernet_learns_on_graphs_and_reports_each_epoch(method, tmp_path):
    trainer, reports = Trainer(read_dataset(write_tu(tmp_path / "rings.zip"))), []
    METHODS[method](trainer, space_for("graph", "paper-one-shot"), 0, 1).search(
        12, np.inf, reports.append
    )
    assert [report["epoch"] for report in reports] == list(range(1, 13))
    assert min(report["loss"] for report in reports[-4:]) < reports[0]["loss"]
    assert all(sum(each) == pytest.approx(1) for each in reports[-1]["beliefs"].values())


def test_darts_stops_once_it_overfits_and_keeps_the_shares_from_before(tmp_path):
    rng, reports = np.random.default_rng(0), []
    noise = write_npz(
        tmp_path / "noise.npz",
        node_features=rng.random((200, 50)),
        node_labels=rng.integers(2, size=200),
        edges=rng.integers(200, size=(400, 2)),
    )
    space = Space.from_dict({"dimensions": SPACE})
    beliefs = METHODS["darts"](Trainer(read_dataset(noise)), space, 0, 1).search(
        100, np.inf, reports.append
    )
    last_gain, *later = reports[-PATIENCE - 1 :]
    assert len(reports) < 100
    assert min(each["validation_loss"] for each in later) >= 0.95 * last_gain["validation_loss"]
    assert beliefs == last_gain["beliefs"]
