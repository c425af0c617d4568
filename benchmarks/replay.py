"""Strategies replayed on NAS-Bench-Graph's tables, beside Optuna's samplers.

A search's figure is the rank of the best architecture that it found, as a share of them all.
"""

import json
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import shared
from search import Design, Space, Study

TABLES = ("computers", "cora", "physics", "pubmed")
DIMENSIONS = ["macro", "op1", "op2", "op3", "op4"]
PAST_RESULTS = 200
PEER_TRIALS, OWN_TRIALS = 90, 30
MARKS = (30, 45, 60, 90)


class Table:
    def __init__(self, name: str) -> None:
        self.rows = rows = pd.read_csv(shared() / "tables" / f"nas-bench-graph-{name}.csv.xz")
        self.choices = {name: sorted(rows[name].unique()) for name in DIMENSIONS}
        self.space = Space.from_dict(
            {"dimensions": {n: {"choice": c} for n, c in self.choices.items()}}
        )
        self._scores = dict(
            zip(zip(*(rows[n] for n in DIMENSIONS), strict=True), rows["valid"], strict=True)
        )
        self._all = np.sort(rows.drop_duplicates("arch")["valid"])

    def score(self, design: Design) -> float | None:
        return self._scores.get(tuple(design[name] for name in DIMENSIONS))

    def shares(self, scores: list[float | None]) -> list[float]:
        """After each trial."""
        best = np.maximum.accumulate([score or 0 for score in scores])
        return (
            (1 + len(self._all) - self._all.searchsorted(best, "right")) / len(self._all)
        ).tolist()


table_named = cache(Table)


def past_for(name: str, seed: int, shuffled: bool) -> list[list[tuple[Design, float | None]]]:
    rng, past = np.random.default_rng([seed, TABLES.index(name)]), []
    for other in (other for other in TABLES if other != name):
        rows = table_named(other).rows.sample(PAST_RESULTS, random_state=rng)
        scores = rng.permutation(rows["valid"]) if shuffled else rows["valid"]
        past.append(list(zip(rows[DIMENSIONS].to_dict("records"), scores, strict=True)))
    return past


def ours(strategy: str, past: str, name: str, seed: int) -> list[float]:
    table = table_named(name)
    earlier = past_for(name, seed, past == "shuffled") if past else []
    study = Study(table.space, strategy, OWN_TRIALS, seed, earlier)
    for _ in range(study.budget):
        trial = study.ask()
        study.tell(trial, table.score(trial.design))
    return table.shares([trial.score for trial in study.trials])


def peer(sampler: str, name: str, seed: int) -> list[float]:
    """A design that is proposed again costs no trial."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    table, scores = table_named(name), dict[str, float | None]()
    study = optuna.create_study(
        direction="maximize", sampler=getattr(optuna.samplers, sampler)(seed=seed)
    )
    while len(scores) < PEER_TRIALS and len(study.trials) < 5 * PEER_TRIALS:
        trial = study.ask()
        design: Design = {n: trial.suggest_categorical(n, c) for n, c in table.choices.items()}
        score = scores[str(design)] = table.score(design)
        study.tell(trial, score, optuna.trial.TrialState.FAIL if score is None else None)
    return table.shares([*scores.values(), *[None] * (PEER_TRIALS - len(scores))])


METHODS: dict[str, Callable[[str, int], list[float]]] = {
    "optuna-tpe": partial(peer, "TPESampler"),
    "optuna-gp": partial(peer, "GPSampler"),
    "random": partial(ours, "random", ""),
    "falcon": partial(ours, "falcon", ""),
    "falcon-past": partial(ours, "falcon", "true"),
    "falcon-shuffled": partial(ours, "falcon", "shuffled"),
}


def replayed(results: Path, method: str, name: str, seed: int) -> list[float]:
    """A result that is already in the folder is not measured again."""
    if not (kept := results / f"{method}-{name}-{seed}.json").exists():
        kept.write_text(json.dumps(METHODS[method](name, seed)))
    return json.loads(kept.read_text())


def figure(shares: np.ndarray) -> str:
    """The geometric mean over tables and seeds, with its 95% interval over the seeds."""
    logs = np.log(100 * shares).mean(axis=1)
    mean, reach = logs.mean(), 1.96 * logs.std(ddof=1) / len(logs) ** 0.5
    return f"{np.exp(mean):.2f}% ({np.exp(mean - reach):.2f} to {np.exp(mean + reach):.2f})"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder, from which a broken-off run resumes")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--processes", type=int)
    given = parser.parse_args()
    given.results.mkdir(parents=True, exist_ok=True)
    for method in given.methods:
        runs = [(given.results, method, n, seed) for seed in range(given.seeds) for n in TABLES]
        with ProcessPoolExecutor(given.processes) as pool:
            found = list(pool.map(replayed, *zip(*runs, strict=True)))
        shares = np.reshape(found, (given.seeds, len(TABLES), -1))
        figures = [figure(shares[..., m - 1]) if m <= shares.shape[2] else "" for m in MARKS]
        print(f"| {method} | {given.seeds} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
