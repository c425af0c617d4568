"""Files that earlier format versions wrote."""

from pathlib import Path

import numpy as np

import models_zoo
from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets import store
from models_zoo.datasets.reading import read_dataset
from models_zoo.training import Trainer
from search.course import Course
from tests.samples import write_tu

STORED = Path(__file__).parents[1] / "stored"


def test_version_1_opens(tmp_path):
    path = write_tu(tmp_path / "rings.zip")
    table = models_zoo.load(STORED / "version-1/model.zip").predict(path)
    np.testing.assert_allclose(table["probability_1"][:3], [0.478446, 0.782518, 0.81057], atol=1e-5)
    stored, fresh = store.load(STORED / "version-1/arrays.npz"), read_dataset(path)
    assert (stored.targets.values == fresh.targets.values).all()
    assert (stored.inputs.nodes.categories == fresh.inputs.nodes.categories).all()


def test_version_2_opens(tmp_path):
    """Of molecules, which had no descriptors."""
    (tmp_path / "new.csv").write_text("smiles,mass\nCCCO,1\nCCCCCCCCCl,2\n")
    table = models_zoo.load(STORED / "version-2/model.zip").predict(tmp_path / "new.csv")
    np.testing.assert_allclose(
        table[["prediction", "uncertainty"]], [[6.51804, 1.57999], [8.36046, 1.57999]], rtol=1e-4
    )
    trainer = Trainer(store.load(STORED / "version-2/arrays.npz"))
    blueprint = GraphBlueprint(width=8, descriptors=True, fingerprint=True)
    assert trainer.train(blueprint, Course(1), 0).best.score > 0
