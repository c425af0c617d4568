"""Records warm-ups on Cora, with per-example results, for `benchmarks.ablation` to replay."""

from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.epochs import our_trainer
from models_zoo.blueprints import GraphBlueprint
from models_zoo.spaces import space_for
from models_zoo.warmup import warm_up
from search import Design, Space
from search.schedule import Schedule

TABLE = Path(__file__).with_name("cora-warmups.npz")
SPACE = Space([d for d in space_for("node", "paper-node").dimensions if d.name != "activation"], [])
DESIGNS: list[Design] = [
    dict(zip((axis.name for axis in SPACE.axes), values, strict=True))
    for values in product(*(axis.values for axis in SPACE.axes))
]


def hits(number: int, results: Path) -> np.ndarray:
    if not (kept := results / f"{number}.npy").exists():
        blueprint, course = GraphBlueprint.of(DESIGNS[number]), Schedule(1).warmup([])
        np.save(kept, our_trainer("Cora", "cpu").train(blueprint, course, number).best.hits)
    return np.load(kept)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder, from which a broken-off run resumes")
    parser.add_argument("--processes", type=int)
    given = parser.parse_args()
    given.results.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(given.processes, initializer=warm_up, initargs=("cpu",)) as pool:
        rows = list(pool.map(hits, range(len(DESIGNS)), [given.results] * len(DESIGNS)))
    np.savez_compressed(TABLE, hits=rows)


if __name__ == "__main__":
    main()
