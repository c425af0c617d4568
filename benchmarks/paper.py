"""The paper's Tables 1, 2, 13 and 14 on the data at hand, through the command."""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import balanced_accuracy_score

import models_zoo
from benchmarks.common import data_path, paper_space, read
from models_zoo.datasets.splits import TEST

ALL = (
    "falcon-paper",
    "falcon-lp",
    "falcon-g",
    "random",
    "annealing",
    "tpe",
    "graphnas",
    "darts",
    "enas",
)
ONE_SHOT_TRIALS = 3
"""The supernet's favourite architecture at each rate of dropout, as the paper tunes those too."""


@dataclass(frozen=True)
class Column:
    data: str
    printed: dict[str, float]
    """In per cent. The paper's BO stands beside TPE."""
    options: tuple[str, ...] = ()


def _printed(*scores: float) -> dict[str, float]:
    return dict(zip(ALL if len(scores) > 2 else ("falcon-paper", "random"), scores, strict=True))


def _small(space: str, *epochs: str) -> tuple[str, ...]:
    """The paper's 20 designs, for as many epochs as two cores allow."""
    return f"--space=paper-image-{space}", "--trials=20", "--epochs", *epochs


COLUMNS = {
    "Cora": Column("Cora", _printed(86.4, 85.5, 84.5, 80.8, 81.1, 85.1, 82.2, 85.8, 85.8)),
    "CiteSeer": Column("CiteSeer", _printed(76.2, 74.6, 74.3, 71.2, 74.7, 72.6, 74.9, 75.2, 74.9)),
    "ER_MD": Column("ER_MD", _printed(78.4, 76.7, 78.3, 77.5, 75.9, 77.6, 76.9, 75.0, 76.0)),
    "PubMed": Column("PubMed", _printed(89.3, 86.0)),
    "AIDS": Column("AIDS", _printed(97.5, 97.0)),
    "NCI109": Column("NCI109", _printed(78.4, 73.4)),
    "hparams": Column("CIFAR-10 small", _printed(96.20, 95.87), _small("hparams", "1", "6")),
    "cells": Column("CIFAR-10 small", _printed(91.13, 89.57), _small("cells", "2", "12")),
}


def searched(name: str, strategy: str, seed: int, results: Path) -> dict[str, Any]:
    """A result that is already in the folder is not measured again."""
    column, kept = COLUMNS[name], results / f"{name}-{strategy}-{seed}.json"
    if not kept.exists():
        options = [f"--strategy={strategy}", f"--seed={seed}", f"--split-seed={seed}"]
        options += [f"--out={kept.with_suffix('.zip')}", *column.options]
        if strategy in ("darts", "enas"):
            options.append(f"--trials={ONE_SHOT_TRIALS}")
        elif not column.options:
            options.append(f"--space={paper_space(column.data)}")
        command = [sys.executable, "-m", "webapp", "search", str(data_path(column.data)), "--json"]
        home = os.environ | {"FALCON_HOME": str(results / "home")}
        done = subprocess.run([*command, *options], env=home, stdout=subprocess.PIPE, check=True)
        found = json.loads(done.stdout)
        if found["metric"] == "roc_auc":
            found["balanced"] = _balanced(column.data, seed, kept.with_suffix(".zip"))
        kept.write_text(json.dumps(found))
    return json.loads(kept.read_text())


def _balanced(data: str, seed: int, model: Path) -> float:
    """What the paper prints as ROC-AUC is that of thresholded predictions, which is this."""
    dataset = read(data, seed)
    found = models_zoo.load(model).outputs(dataset.inputs, test := dataset.part(TEST))
    return float(
        balanced_accuracy_score(dataset.targets.values[test, 0], found[:, 0].argmax(axis=1))
    )


def _cell(found: list[dict[str, Any]], key: str) -> str:
    scores = np.array([100 * each[key] for each in found if key in each])
    return f"{scores.mean():.1f} ± {scores.std(ddof=len(scores) > 1):.1f}" if len(scores) else ""


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder, from which a broken-off run resumes")
    parser.add_argument("--only", nargs="+", choices=COLUMNS, default=list(COLUMNS))
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    given.results.mkdir(parents=True, exist_ok=True)
    print("| data | strategy | test | balanced accuracy | printed |")
    for name in given.only:
        for strategy, printed in COLUMNS[name].printed.items():
            found = [searched(name, strategy, seed, given.results) for seed in range(given.seeds)]
            cells = name, strategy, _cell(found, "test"), _cell(found, "balanced"), printed
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
