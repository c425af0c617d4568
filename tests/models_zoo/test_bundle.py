import json
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import models_zoo
from models_zoo import DataError
from models_zoo.datasets.reading import read_dataset
from models_zoo.datasets.splits import TEST, VALID
from models_zoo.spreadsheet import write_csv
from tests.models_zoo.delivered import delivered
from tests.samples import tu_tables, write_npz, write_tu, write_zip

DESIGN = {"pooling": "sag", "aggregation": "max", "width": 8, "dropout": 0.3}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    dataset = read_dataset(write_tu(folder / "rings.zip", tu_tables(200)))
    delivered(dataset, DESIGN, folder, epochs=3)
    return folder


@pytest.fixture
def model(folder):
    return models_zoo.load(folder / "model.zip")


def test_a_new_process_reproduces_the_scores_without_django(folder, model):
    script = (
        "import sys, models_zoo;"
        "models_zoo.load('model.zip').predict('rings.zip').to_csv('out.csv');"
        "assert 'django' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)
    found, dataset = (
        pd.read_csv(folder / "out.csv")["probability_1"],
        read_dataset(folder / "rings.zip"),
    )
    for part, reported in ((TEST, model.manifest.test), (VALID, model.manifest.validation)):
        rows = dataset.part(part)
        assert roc_auc_score(dataset.targets.strata[rows], found[rows]) == pytest.approx(reported)


def test_predictions_have_the_documented_columns(folder, model):
    table = model.predict(folder / "rings.zip")
    columns = ["id", "prediction", "probability_-1", "probability_1", "uncertainty", "error"]
    assert list(table) == columns
    assert table["id"].tolist() == [str(number) for number in range(1, 201)]
    assert (table["prediction"] == np.where(table["probability_1"] > 0.5, "1", "-1")).all()


@pytest.mark.parametrize("count", [1, 7])
def test_a_graphs_prediction_does_not_depend_on_its_company(folder, model, tmp_path, count):
    few = model.predict(write_tu(tmp_path / "few.zip", tu_tables(count), graph_labels=None))
    many = model.predict(folder / "rings.zip")
    np.testing.assert_allclose(few["probability_1"], many["probability_1"][:count], atol=1e-5)


def test_an_unseen_category_predicts(model, tmp_path):
    unseen = [99] * len(tu_tables()["node_labels"])
    table = model.predict(write_tu(tmp_path / "new.zip", node_labels=unseen))
    assert np.isfinite(table["probability_1"]).sum() == 60


def test_data_of_another_kind_is_refused(model, tmp_path):
    with pytest.raises(DataError, match="predicts for graphs"):
        model.predict(write_npz(tmp_path / "nodes.npz"))
    with pytest.raises(DataError, match="categorical node features"):
        model.predict(write_tu(tmp_path / "bare.zip", node_labels=None))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 99}, "newer"),
        ({"width": 10**6}, "damaged"),
        ({"design": {"x": 1}}, "damaged"),
    ],
)
def test_an_altered_model_is_refused(folder, tmp_path, change, cause):
    with ZipFile(folder / "model.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert set(files) == {"manifest.json", "weights.safetensors", "README.md"}
    files["manifest.json"] = json.dumps(json.loads(files["manifest.json"]) | change)
    with pytest.raises(DataError, match=cause):
        models_zoo.load(write_zip(tmp_path / "model.zip", files))


def test_text_cannot_become_a_formula(tmp_path):
    write_csv(pd.DataFrame({"id": ["=1+1", "-1", "@a", "-2+3", "+1.5", "a=b"]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split() == [
        "id",
        "'=1+1",
        "-1",
        "'@a",
        "'-2+3",
        "+1.5",
        "a=b",
    ]
