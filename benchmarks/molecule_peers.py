"""What chemists use today. Each returns its outputs for the test part."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from models_zoo.datasets import Dataset
from models_zoo.datasets.splits import TEST, TRAIN, VALID
from models_zoo.metrics import Array


def forest(dataset: Dataset, seed: int) -> Array:
    """500 trees on RDKit's counted Morgan fingerprints of radius 2."""
    morgan, smiles = GetMorganGenerator(radius=2), np.array(dataset.findings.smiles)
    training, test = (
        [morgan.GetCountFingerprintAsNumPy(Chem.MolFromSmiles(s)) for s in smiles[dataset.part(p)]]
        for p in (TRAIN, TEST)
    )
    kind = RandomForestClassifier if dataset.targets.classes else RandomForestRegressor
    model = kind(500, n_jobs=-1, random_state=seed)
    model.fit(training, dataset.targets.values[dataset.part(TRAIN), 0])
    found = model.predict_proba(test) if dataset.targets.classes else model.predict(test)[:, None]
    return found[:, None]


def chemprop(dataset: Dataset, seed: int) -> Array:
    """Its defaults. Its command must be on the PATH, and may come from another environment."""
    is_classes = bool(dataset.targets.classes)
    parts = pd.Series(dataset.split).map({TRAIN: "train", VALID: "val", TEST: "test"})
    columns = {"smiles": dataset.findings.smiles, "y": dataset.targets.values[:, 0], "split": parts}
    with TemporaryDirectory() as folder:
        pd.DataFrame(columns).dropna().to_csv(Path(folder, "data.csv"), index=False)
        command = ["chemprop", "train", "--data-path=data.csv", "--output-dir=out"]
        command += ["--target-columns=y", "--splits-column=split", f"--pytorch-seed={seed}"]
        command += [f"--task-type={'classification' if is_classes else 'regression'}"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        found = pd.read_csv(Path(folder, "out/model_0/test_predictions.csv"))["y"].to_numpy()
    return np.column_stack([1 - found, found] if is_classes else [found])[:, None]
