"""Seconds for a proposal on one core, over whole searches of a made-up score."""

import time
from statistics import median
from typing import Any

import numpy as np

from models_zoo.blueprints import GraphBlueprint
from models_zoo.priors import priors_for
from models_zoo.spaces import space_for
from models_zoo.warmup import warm_up
from search import Design, Space, Study

TRIALS, SEEDS, EXAMPLES = 30, 3, 2000
VAST = {f"d{n}": {"ordered" if n % 2 else "choice": list(range(10))} for n in range(12)}


def proposal_seconds(space: Space, seed: int, strategy: str, **options: Any) -> list[float]:
    """The first includes setting the study up."""
    start, rng, times = time.perf_counter(), np.random.default_rng(seed), []
    study = Study(space, strategy, TRIALS, seed, **options)
    effects = rng.normal(size=(len(space.axes), 10))
    for _ in range(TRIALS):
        trial = study.ask()
        times.append(time.perf_counter() - start)
        codes = space.encode([trial.design])[0]
        score = effects[np.arange(len(codes)), codes].sum() + 0.3 * rng.normal()
        study.tell(trial, score, rng.random(EXAMPLES) < 0.8)
        start = time.perf_counter()
    return times


def cost(design: Design) -> float:
    return GraphBlueprint.of(design).cost("node", nodes=3000, arcs=10_000, features=50_000)


def main() -> None:
    warm_up("cpu", thoroughly=True)
    presets = [space_for("graph", name) for name in ("paper-node", "paper-graph")]
    for space in (*presets, Space.from_dict({"dimensions": VAST})):
        figures = []
        for strategy in ("falcon", "falcon-paper"):
            times = [
                each for seed in range(SEEDS) for each in proposal_seconds(space, seed, strategy)
            ]
            figures.append(f"{median(times):.3f} s, {max(times):.3f} s")
        print(f"| {space.size:,} | {' | '.join(figures)} |", flush=True)
    for kind in ("node", "graph", "molecule"):
        past = list(priors_for(kind, {"nodes": 0, "edges": 0}).values())
        space = space_for(kind, "default")
        runs = [proposal_seconds(space, n, "falcon", past=past, cost=cost) for n in range(SEEDS)]
        figures = [f"{of(runs):.3f} s" for of in (np.median, np.max)]
        print(f"| default, {kind} | {', '.join(figures)} | {np.sum(runs) / SEEDS:.2f} s a search |")


if __name__ == "__main__":
    main()
