"""A few examples to look at, as data URLs."""

from base64 import b64encode
from io import BytesIO

import numpy as np
from PIL import Image
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from models_zoo.datasets import Dataset, Images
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
            "label": _label(dataset, n),
            "url": _photo(inputs.pixels[n]) if isinstance(inputs, Images) else _drawing(smiles[n]),
        }
        for n in examples[np.argsort(turns, kind="stable")[:COUNT]]
    ]


def _label(dataset: Dataset, example: int) -> str:
    targets, values = dataset.targets, dataset.targets.values[example]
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
