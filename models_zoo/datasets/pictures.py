"""A few examples to look at, as data URLs."""

from base64 import b64encode
from io import BytesIO

import numpy as np
from PIL import Image
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from models_zoo.datasets import Dataset, Images
from models_zoo.datasets.dataset import Inputs, Targets
from models_zoo.datasets.splits import TRAIN

COUNT = 12
MAX_SMILES = 200


def pictures(dataset: Dataset) -> list[dict[str, str]]:
    """From the training part, one class after another."""
    inputs, smiles, strata = dataset.inputs, dataset.findings.smiles or [], dataset.targets.strata
    examples = np.random.default_rng(0).permutation(dataset.part(TRAIN))[:10_000]
    if not isinstance(inputs, Images):
        examples = np.array([n for n in examples if smiles and len(smiles[n]) < MAX_SMILES], int)
    turns = np.zeros(len(examples))
    for stratum in np.unique(strata[examples]):
        turns[strata[examples] == stratum] = range(np.sum(strata[examples] == stratum))
    return [
        {
            "id": str(dataset.ids[n]),
            "name": str(dataset.ids[n]).rpartition("/")[2] if not smiles else str(dataset.ids[n]),
            "label": label(dataset.targets, dataset.targets.values[n]),
            "url": picture(inputs, smiles, n),
        }
        for n in examples[np.argsort(turns, kind="stable")[:COUNT]]
    ]


def picture(inputs: Inputs, smiles: list[str], example: int) -> str:
    """Empty for what is neither an image nor a molecule small enough to draw."""
    if isinstance(inputs, Images):
        return _photo(inputs.pixels[example])
    return _drawing(smiles[example]) if smiles and len(smiles[example]) < MAX_SMILES else ""


def label(targets: Targets, values: np.ndarray) -> str:
    if not targets.classes:
        return ", ".join(f"{value:.4g}" for value in values[:3])
    if len(values) == 1:
        return targets.classes[int(values[0])]
    return ", ".join(np.array(targets.names)[values == 1][:3]) or "none"


def _photo(pixels: np.ndarray) -> str:
    Image.fromarray(pixels).save(stream := BytesIO(), "JPEG", quality=88)
    return f"data:image/jpeg;base64,{b64encode(stream.getvalue()).decode()}"


def _drawing(smiles: str) -> str:
    canvas = rdMolDraw2D.MolDraw2DSVG(220, 220)
    if molecule := Chem.MolFromSmiles(smiles):
        rdMolDraw2D.PrepareAndDrawMolecule(canvas, molecule)
    canvas.FinishDrawing()
    return f"data:image/svg+xml;base64,{b64encode(canvas.GetDrawingText().encode()).decode()}"
