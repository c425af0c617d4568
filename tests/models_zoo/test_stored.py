"""Files that earlier format versions wrote, for the graphs of `write_tu`."""

from pathlib import Path

import numpy as np

import models_zoo
from models_zoo.datasets import store
from models_zoo.datasets.reading import read_dataset
from tests.samples import write_tu

STORED = Path(__file__).parents[1] / "stored"


def test_version_1_opens(tmp_path):
    path = write_tu(tmp_path / "rings.zip")
    table = models_zoo.load(STORED / "version-1/model.zip").predict(path)
    np.testing.assert_allclose(table["probability_1"][:3], [0.478446, 0.782518, 0.81057], atol=1e-5)
    stored, fresh = store.load(STORED / "version-1/arrays.npz"), read_dataset(path)
    assert (stored.targets.values == fresh.targets.values).all()
    assert (stored.inputs.nodes.categories == fresh.inputs.nodes.categories).all()
