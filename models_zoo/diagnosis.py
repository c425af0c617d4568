"""Where a delivered model is right and wrong, on the test part."""

from typing import Any

import numpy as np
from sklearn.metrics import auc, roc_curve

from models_zoo.datasets import Dataset
from models_zoo.datasets.dataset import Targets
from models_zoo.datasets.pictures import label, picture
from models_zoo.datasets.splits import TEST
from models_zoo.metrics import Array
from models_zoo.model import Model

MAX_CLASSES, MAX_SERIES = 20, 7
CURVE_POINTS, MAX_POINTS = 200, 1000
MISTAKES = 12


def diagnosis(model: Model, dataset: Dataset, smiles: list[str]) -> dict[str, Any]:
    examples, targets = dataset.part(TEST), dataset.targets
    answers, found = targets.values[examples], model.outputs(dataset.inputs, examples)
    guesses = found.argmax(axis=2) if targets.classes else found[..., 0]
    errors = model.manifest.objective.squared_errors(answers, found)
    wrong = np.flatnonzero(((guesses != answers) & ~np.isnan(answers)).any(axis=1))
    mistakes = [
        {
            "id": str(dataset.ids[examples[n]]),
            "actual": label(targets, answers[n]),
            "predicted": label(targets, np.where(np.isnan(answers[n]), np.nan, guesses[n])),
            "confidence": found[n].max(axis=1).mean().item() if targets.classes else None,
            "picture": picture(dataset.inputs, smiles, examples[n]),
        }
        for n in wrong[np.argsort(-errors[wrong], kind="stable")[:MISTAKES]]
    ]
    if not targets.classes:
        return {"mistakes": mistakes, "residuals": _residuals(targets, answers, guesses)}
    confusion, curves = _confusion(targets, answers, guesses), _curves(targets, answers, found)
    return {"mistakes": mistakes, "confusion": confusion, "roc": curves}


def _confusion(targets: Targets, answers: Array, guesses: Array) -> dict[str, Any]:
    """Rows are the true classes, of all targets together. The smallest of many are merged."""
    known = ~np.isnan(answers)
    true, shown = answers[known].astype(int), _largest(targets, answers, MAX_CLASSES)
    labels = [targets.classes[n] for n in shown] + ["others"] * (len(shown) < len(targets.classes))
    places = np.full(len(targets.classes), len(shown))
    places[shown] = range(len(shown))
    counts = np.zeros((len(labels), len(labels)), int)
    np.add.at(counts, (places[true], places[guesses[known].astype(int)]), 1)
    return {"labels": labels, "counts": counts.tolist()}


def _curves(targets: Targets, answers: Array, found: Array) -> list[dict[str, Any]]:
    """One for each of several targets, or for each large class against the rest."""
    if len(targets.classes) > 2:
        series = [(targets.classes[c], 0, c) for c in _largest(targets, answers, MAX_SERIES)]
    else:
        names = targets.names if len(targets.names) > 1 else targets.classes[1:]
        series = [(name, column, 1) for column, name in enumerate(names[:MAX_SERIES])]
    curves = []
    for name, column, positive in series:
        known = ~np.isnan(answers[:, column])
        if len(set(truth := answers[known, column] == positive)) == 2:
            false, true, _ = roc_curve(truth, found[known, column, positive])
            kept = _thinned(len(false), CURVE_POINTS)
            points = {"x": false[kept].round(4).tolist(), "y": true[kept].round(4).tolist()}
            curves.append({"name": name, "area": float(auc(false, true))} | points)
    return curves


def _residuals(targets: Targets, answers: Array, guesses: Array) -> list[dict[str, Any]]:
    series = []
    for name, actual, guess in zip(targets.names[:MAX_SERIES], answers.T, guesses.T, strict=False):
        known = np.flatnonzero(~np.isnan(actual))
        kept = known[_thinned(len(known), MAX_POINTS)]
        series.append(
            {"name": name, "x": guess[kept].tolist(), "y": (actual - guess)[kept].tolist()}
        )
    return series


def _largest(targets: Targets, answers: Array, count: int) -> np.ndarray:
    sizes = np.bincount(answers[~np.isnan(answers)].astype(int), minlength=len(targets.classes))
    return np.sort(np.argsort(-sizes, kind="stable")[:count])


def _thinned(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).astype(int)
