"""Default searches through the command, beside the peers, on identical splits."""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import models_zoo
from benchmarks.common import DATA, TARGETS, data_path, read
from benchmarks.peer import PEERS
from models_zoo.datasets.splits import TEST
from models_zoo.metrics import METRICS, Array

RESAMPLES = 1000


def measured(method: str, name: str, seed: int, results: Path) -> tuple[Array, float]:
    """Test outputs and seconds. A result that is already in the folder is not measured again."""
    kept = results / f"{method}-{name}-{seed}.npz"
    if not kept.exists():
        with TemporaryDirectory() as folder:
            out = Path(folder, "model.zip" if method == "falcon" else "outputs.npy")
            command = ["benchmarks.peer", method, name, str(seed), str(out)]
            if method == "falcon":
                command = ["webapp", "search", str(data_path(name)), "--json", f"--out={out}"]
                command += [f"--seed={seed}", f"--split-seed={seed}"]
                command += [f"--target={target}" for target in TARGETS.get(name, [])]
            with kept.with_suffix(".log").open("w") as log:
                start = time.monotonic()
                home = os.environ | {"FALCON_HOME": str(results / "home")}
                subprocess.run(
                    [sys.executable, "-m", *command], env=home, stdout=log, stderr=log, check=True
                )
                seconds = time.monotonic() - start
            if method == "falcon":
                dataset = read(name, seed)
                found = models_zoo.load(out).outputs(dataset.inputs, dataset.part(TEST))
            np.savez(kept, found=found if method == "falcon" else np.load(out), seconds=seconds)
    with np.load(kept) as stored:
        return stored["found"], float(stored["seconds"])


def scores(name: str, seed: int, found: Array) -> list[float]:
    """On the test part, and then on resamples of it that are the same for every method."""
    dataset = read(name, seed)
    answers, score = dataset.targets.values[dataset.part(TEST)], METRICS[dataset.metric].score
    draws = np.random.default_rng(seed).integers(len(answers), size=(RESAMPLES, len(answers)))
    return [score(answers, found), *(score(answers[rows], found[rows]) for rows in draws)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder, from which a broken-off run resumes")
    parser.add_argument("--data", nargs="+", choices=DATA, required=True)
    parser.add_argument("--methods", nargs="+", choices=["falcon", *PEERS], default=["falcon"])
    parser.add_argument("--seeds", type=int, default=3, help="each sets the search and the split")
    given = parser.parse_args()
    given.results.mkdir(parents=True, exist_ok=True)
    print("| data | method | mean | each seed | less the first method's | seconds | ratio |")
    for name in given.data:
        first = None
        for method in given.methods:
            runs = [measured(method, name, seed, given.results) for seed in range(given.seeds)]
            table = np.array([scores(name, seed, found) for seed, (found, _) in enumerate(runs)])
            means, seconds = table.mean(axis=0), np.mean([seconds for _, seconds in runs])
            first = first or (means, seconds)
            each = ", ".join(f"{score:.3f}" for score in table[:, 0])
            cells = [name, method, _with_error(means), each, _with_error(means - first[0])]
            print("|", " | ".join([*cells, f"{seconds:.0f}", f"{seconds / first[1]:.1f}x"]), "|")


def _with_error(scores: Array) -> str:
    return f"{scores[0]:.3f} ± {scores[1:].std():.3f}"


if __name__ == "__main__":
    main()
