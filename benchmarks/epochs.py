"""Times an epoch (training and validation) of ours beside PyG's, on randomly drawn designs.

Each side has its own process, so that neither's settings reach the other. They take turns.
"""

import json
import time
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import numpy as np
import torch

from benchmarks.common import data_path, paper_space
from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets.reading import read_dataset
from models_zoo.families.messages import MessageFamily
from models_zoo.run import Run
from models_zoo.runtime import use_threads
from models_zoo.spaces import space_for
from models_zoo.training import Trainer
from models_zoo.warmup import warm_up
from search import Design
from search.course import Course

NAMES = ["Cora", "CiteSeer", "PubMed", "Computers", "NCI109", "Tox21_AHR", "ER_MD"]
DRAWS = {"paper-node": {"paper-node": 8, "paper-reddit": 6}, "paper-graph": {"paper-graph": 12}}
EPOCHS = 30
LEAST_EPOCHS, LEAST_SECONDS = 2, 1.0


def draw(preset: str, number: int, rng: np.random.Generator) -> list[Design]:
    """Uniform draws, repeated until every value of every choice is among them."""
    space = space_for("graph", preset)
    choices = {
        (d.name, value) for d in space.dimensions if d.kind == "choice" for value in d.values
    }
    while True:
        designs = [space.sample(rng) for _ in range(number)]
        if choices <= {pair for design in designs for pair in design.items()}:
            return designs


def seconds_an_epoch(epoch: Callable[[], object]) -> float:
    """The median, after one untimed epoch. An epoch ends on the host, so a GPU is waited for."""
    epoch()
    times: list[float] = []
    while len(times) < LEAST_EPOCHS or (sum(times) < LEAST_SECONDS and len(times) < EPOCHS - 1):
        start = time.perf_counter()
        epoch()
        times.append(time.perf_counter() - start)
    return median(times)


@cache
def our_trainer(name: str, device: str) -> Trainer:
    warm_up(device)
    return Trainer(read_dataset(data_path(name)), device)


@cache
def pyg_trainer(name: str, device: str) -> Any:
    from benchmarks.pyg_training import PygTrainer

    dataset = read_dataset(data_path(name))
    family = Trainer(dataset, device).family
    assert isinstance(family, MessageFamily)
    return PygTrainer(dataset, family)


def time_ours(name: str, design: Design, device: str, threads: int, bfloat16: bool) -> float:
    our_trainer(name, device).bfloat16 = bfloat16
    run, numbers = (
        Run(our_trainer(name, device), GraphBlueprint.of(design), Course(EPOCHS), seed=0),
        count(1),
    )
    use_threads(threads)
    return seconds_an_epoch(lambda: run.review(next(numbers), run.learn()))


def time_pyg(name: str, design: Design, device: str, threads: int) -> float:
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    trainer = pyg_trainer(name, device)
    trainer.start(GraphBlueprint.of(design), EPOCHS)
    return seconds_an_epoch(trainer.epoch)


def measure(
    name: str, seed: int, device: str, threads: int, bfloat16: bool
) -> list[dict[str, Any]]:
    rng, rows = np.random.default_rng([seed, NAMES.index(name)]), []
    designs = [d for preset, n in DRAWS[paper_space(name)].items() for d in draw(preset, n, rng)]
    spawn = get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as ours, ProcessPoolExecutor(1, spawn) as pyg:
        for design in designs:
            arguments = name, design, device, threads
            times = {
                "ours": ours.submit(time_ours, *arguments, bfloat16).result(),
                "pyg": pyg.submit(time_pyg, *arguments).result(),
            }
            rows.append(times | {"ratio": times["pyg"] / times["ours"], "design": design})
    return rows


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder, from which a broken-off run resumes")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--data", nargs="+", default=NAMES, choices=NAMES)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--bfloat16", action="store_true", help="for our training step")
    given = parser.parse_args()
    given.results.mkdir(parents=True, exist_ok=True)
    ratios: dict[str, list[float]] = {}
    for name in given.data:
        settings = name, given.seed, given.device, given.threads, given.bfloat16
        kept = given.results / f"{'-'.join(map(str, settings))}.json"
        if not kept.exists():
            kept.write_text(json.dumps(measure(*settings)))
        rows = json.loads(kept.read_text())
        ours, pyg = (1e3 * geometric_mean(row[side] for row in rows) for side in ("ours", "pyg"))
        worst = min(rows, key=lambda row: row["ratio"])
        design = " ".join(map(str, worst["design"].values())).lower()
        speeds = f"{ours:.0f} ms | {pyg:.0f} ms | {pyg / ours:.1f}x | {worst['ratio']:.1f}x"
        print(f"| {name} | {speeds} | {design} |", flush=True)
        ratios.setdefault(paper_space(name), []).append(pyg / ours)
    for space, found in ratios.items():
        print(f"{space.removeprefix('paper-')} tasks: {geometric_mean(found):.2f}x")


if __name__ == "__main__":
    main()
