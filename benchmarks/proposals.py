"""Seconds for a proposal on one core, over whole searches of a made-up score."""

import time
from statistics import median

import numpy as np

from models_zoo.spaces import space_for
from models_zoo.warmup import warm_up
from search import Space, Study

TRIALS, SEEDS, EXAMPLES = 30, 3, 2000
VAST = {f"d{n}": {"ordered" if n % 2 else "choice": list(range(10))} for n in range(12)}


def proposal_seconds(space: Space, seed: int, strategy: str) -> list[float]:
    study, rng, times = Study(space, strategy, TRIALS, seed), np.random.default_rng(seed), []
    effects = rng.normal(size=(len(space.axes), 10))
    for _ in range(TRIALS):
        start = time.perf_counter()
        trial = study.ask()
        times.append(time.perf_counter() - start)
        codes = space.encode([trial.design])[0]
        score = effects[np.arange(len(codes)), codes].sum() + 0.3 * rng.normal()
        study.tell(trial, score, rng.random(EXAMPLES) < 0.8)
    return times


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


if __name__ == "__main__":
    main()
