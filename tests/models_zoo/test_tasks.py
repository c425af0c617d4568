"""Each task, from a user's table to predictions for new data."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn import metrics

import models_zoo
from models_zoo import DataError
from models_zoo.datasets import DataOptions, store
from models_zoo.datasets.reading import read_dataset
from models_zoo.datasets.splits import TEST, TRAIN
from models_zoo.metrics import METRICS
from models_zoo.objectives import objective_for
from models_zoo.training import Trainer
from tests.models_zoo.delivered import delivered
from tests.samples import graph_tables, molecule_table, node_tables, write_tables

NODES, EDGES = node_tables(400)
MOLECULES = molecule_table()
SMALL = {"layers": 2, "width": 16, "aggregation": "sum", "batch_size": 32}


def trained(folder, options, epochs=40, **tables):
    path = write_tables(folder / "data.zip", **tables)
    store.save(read_dataset(path, DataOptions(**options)), folder / "arrays")
    dataset = store.load(folder / "arrays")
    model = models_zoo.load(delivered(dataset, SMALL, folder, epochs))
    return model, model.predict(path), dataset.part(TEST)


def test_node_regression_is_in_the_targets_own_units(tmp_path):
    model, table, test = trained(tmp_path, {"target": ["pay"]}, nodes=NODES, edges=EDGES)
    assert list(table) == ["id", "prediction", "uncertainty", "error"]
    error = metrics.root_mean_squared_error(NODES["pay"][test], table["prediction"][test])
    assert model.manifest.test == pytest.approx(error)
    assert error < 0.7 * NODES["pay"].std()
    assert table["uncertainty"][0] == pytest.approx(model.manifest.validation)


def test_new_nodes_are_matched_by_name(tmp_path):
    nodes = NODES.assign(age=NODES["age"].mask(NODES.index % 9 == 0))
    model, table, _ = trained(tmp_path, {"target": ["team"]}, nodes=nodes, edges=EDGES)
    assert model.manifest.test > 0.8
    new = nodes.drop(columns="team").iloc[::-1, ::-1].rename(columns=str.upper).assign(note="x")
    again = model.predict(write_tables(tmp_path / "new.zip", people=new, links=EDGES))
    pd.testing.assert_frame_equal(again[::-1].reset_index(drop=True), table, atol=1e-5)

    odd = nodes.assign(city="Atlantis", pay="")
    assert (model.predict(write_tables(tmp_path / "new.zip", n=odd, edges=EDGES)).error == "").all()
    with pytest.raises(DataError, match="lacks: city"):
        model.predict(write_tables(tmp_path / "new.zip", n=nodes.drop(columns="city"), edges=EDGES))


def test_several_labels_on_nodes(tmp_path):
    nodes = NODES.assign(old=NODES["age"] > 40, red=NODES["team"] == "red").drop(columns="team")
    model, table, test = trained(tmp_path, {"target": ["old", "red"]}, nodes=nodes, edges=EDGES)
    claimed = table[["prediction_old", "prediction_red"]] == "True"
    score = metrics.f1_score(nodes[["old", "red"]].iloc[test], claimed.iloc[test], average="micro")
    assert model.manifest.test == pytest.approx(score)
    assert score > 0.75


def test_graphs_from_tables_predict_one_at_a_time(tmp_path):
    nodes, edges = graph_tables(200)
    model, table, _ = trained(tmp_path, {"target": ["shape"]}, nodes=nodes, edges=edges)
    assert model.manifest.test > 0.9
    one = {"nodes": nodes.drop(columns="shape"), "edges": edges}
    one = {name: rows[rows["graph_id"] == "g5"] for name, rows in one.items()}
    (row,) = model.predict(write_tables(tmp_path / "one.zip", **one)).itertuples()
    assert row.id == "g5"
    assert row.probability_ring == pytest.approx(table["probability_ring"][5], abs=1e-5)


def test_molecules_with_several_labels_and_blanks(tmp_path):
    molecules = MOLECULES.assign(polar=MOLECULES["polar"].mask(MOLECULES.index % 4 == 0))
    model, table, _ = trained(tmp_path, {"target": ["basic", "polar"]}, 15, m=molecules)
    assert model.manifest.test > 0.95
    assert (table["prediction_polar"] == MOLECULES["polar"])[::4].mean() > 0.9
    assert table["prediction"][0] == "yes;yes"

    (tmp_path / "new.smi").write_text("NC1CC1C1CC1\nnonsense\nC\n[Na+].[Cl-]\n")
    new = model.predict(tmp_path / "new.smi")
    assert new["id"].tolist() == ["NC1CC1C1CC1", "nonsense", "C", "[Na+].[Cl-]"]
    assert new["probability_basic"].isna().tolist() == [False, True, False, False]
    assert (new["prediction"][1], new["error"][1][:14]) == ("", "Invalid SMILES")
    for text in ("C", "smiles\nC", "name,structure\nmethane,C"):
        (tmp_path / "one.csv").write_text(text)
        (alone,) = model.predict(tmp_path / "one.csv")["probability_basic"]
        assert alone == pytest.approx(new["probability_basic"][2], abs=1e-5)
    with pytest.raises(DataError, match="predicts for molecules"):
        model.predict(write_tables(tmp_path / "n.zip", nodes=NODES, edges=EDGES))


def test_a_chosen_column_reaches_the_head(tmp_path):
    heat = np.random.default_rng(0).normal(300, 20, len(MOLECULES))
    molecules = MOLECULES.assign(heat=heat, rate=2 * heat + MOLECULES["size"])
    options = {"target": ["rate", "size"], "feature": ["heat"], "metric": "mae"}
    _, table, test = trained(tmp_path, options, m=molecules)
    assert abs(table["prediction_rate"] - molecules["rate"])[test].mean() < 12
    assert table["id"].tolist() == MOLECULES["mol_id"].tolist()


def test_what_is_fitted_sees_only_the_training_part(tmp_path):
    def fitted(nodes):
        path = write_tables(tmp_path / "t.zip", nodes=nodes, edges=EDGES)
        trainer = Trainer(dataset := read_dataset(path, DataOptions(target=["pay"])))
        return trainer.family.featuriser, trainer.objective, (dataset.split != TRAIN).tolist()

    expected, changed = fitted(NODES), NODES.copy()
    changed.loc[expected[2], ["age", "city", "pay"]] = np.nan, "Atlantis", 0.5
    assert fitted(changed) == expected


@pytest.mark.parametrize(
    ("metric", "classes"), [(name, 2 * (m.sign > 0)) for name, m in METRICS.items()]
)
def test_a_blank_label_counts_in_neither_loss_nor_metric(metric, classes):
    answers = np.array([[0, 1], [1, np.nan], [np.nan, 0], [1, 1]])
    objective = objective_for(answers, classes, metric)
    logits = torch.randn(4, objective.outputs, generator=torch.Generator().manual_seed(0))
    changed = logits.clone()
    changed.view(4, 2, -1)[torch.tensor(np.isnan(answers))] *= -50
    targets = torch.tensor(objective.encode(answers))
    assert objective.loss(logits, targets) == objective.loss(changed, targets)
    first, second = (METRICS[metric].score(answers, objective.decode(x)) for x in (logits, changed))
    assert first == second
