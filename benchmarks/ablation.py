"""What each part of the strategies is worth, replayed on Cora's warm-ups and on NAS-Bench-Graph."""

import json
from argparse import ArgumentParser
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import replay, warmups
from search import Study, Trial
from search.belief.scores import normalised
from search.meta.fitting import fit_and_predict
from search.meta.instances import critical_instances
from search.proposal import Proposal
from search.strategies.falcon import RANDOM_STARTS, Falcon

WARMUPS = "warm-ups"


class WithMetaGNN(Falcon):
    """Among the paper's candidates, by the process's hope plus the meta-GNN's prediction."""

    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        scores, count = np.array([trial.score for trial in trials], float), len(trials)
        if count < RANDOM_STARTS or not scores.std():
            return self.by_chance(trials, rng)
        asked, targets = self.space.encode([trial.design for trial in trials]), normalised(scores)
        subgraph, hits = self.graph.around(asked, 3, 30_000, rng), critical_instances(trials, rng)
        predicted = fit_and_predict(self.space, subgraph, targets, hits, True, count)
        hopes = self._belief(asked, np.arange(count), targets)[1](subgraph.codes) + predicted
        return Proposal(self.space.decode(subgraph.codes[count + hopes[count:].argmax()]))


def _standardised(scores: np.ndarray) -> np.ndarray:
    scores = np.nan_to_num(scores, nan=np.nanmin(scores))
    return (scores - scores.mean()) / scores.std()


VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "random": ("random", {}),
    "falcon-g": ("falcon-g", {}),
    "falcon-lp": ("falcon-lp", {}),
    "falcon-paper": ("falcon-paper", {}),
    "falcon": ("falcon", {}),
    "with-meta-gnn": ("falcon", {"search.strategies.falcon.Falcon": WithMetaGNN}),
    "no-uncertainty": ("falcon", {"search.strategies.falcon.BOLDNESS": (0, 0)}),
    "no-climbing": ("falcon", {"search.graph.DesignGraph.neighbours": lambda *_: []}),
    "no-ranks": ("falcon", {"search.strategies.falcon.normalised": _standardised}),
    "no-shared-choices": ("falcon", {"search.belief.embedding._families": lambda *_: []}),
}
"""Each is a strategy, and what is replaced in it."""


@cache
def _hits() -> dict[tuple[Any, ...], np.ndarray]:
    rows = zip(warmups.DESIGNS, np.load(warmups.TABLE)["hits"], strict=True)
    return {tuple(design.values()): hits for design, hits in rows}


def _share(strategy: str, table: str, seed: int) -> float:
    if table != WARMUPS:
        return replay.ours(strategy, "", table, seed)[-1]
    study = Study(warmups.SPACE, strategy, replay.OWN_TRIALS, seed)
    for _ in range(study.budget):
        hits = _hits()[tuple((trial := study.ask()).design.values())]
        study.tell(trial, hits.mean(), hits)
    best, scores = max(t.score or 0 for t in study.trials), np.mean([*_hits().values()], axis=1)
    return (1 + np.sum(scores > best)) / len(scores)


def replayed(results: Path, variant: str, table: str, seed: int) -> float:
    """A result that is already in the folder is not measured again."""
    if not (kept := results / f"{variant}-{table}-{seed}.json").exists():
        strategy, replaced = VARIANTS[variant]
        with ExitStack() as stack:
            for name, value in replaced.items():
                stack.enter_context(patch(name, value))
            kept.write_text(json.dumps(_share(strategy, table, seed)))
    return json.loads(kept.read_text())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder, from which a broken-off run resumes")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--tables", nargs="+", choices=[WARMUPS, *replay.TABLES], default=[WARMUPS])
    parser.add_argument("--seeds", type=int, default=100)
    given = parser.parse_args()
    given.results.mkdir(parents=True, exist_ok=True)
    for variant in given.variants:
        runs = [(given.results, variant, t, n) for n in range(given.seeds) for t in given.tables]
        with ProcessPoolExecutor() as pool:
            shares = np.reshape([*pool.map(replayed, *zip(*runs, strict=True))], (given.seeds, -1))
        print(f"| {variant} | {given.seeds} | {replay.figure(shares)} |", flush=True)


if __name__ == "__main__":
    main()
