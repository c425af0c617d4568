"""Records the priors that ship with the default spaces. Run it again if one changes."""

import json
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks.common import read
from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets import report
from models_zoo.errors import TrainingError
from models_zoo.priors import signature
from models_zoo.spaces import epochs_for, space_for
from models_zoo.training import Trainer
from models_zoo.warmup import warm_up
from search import Design, Study, Trial
from search.schedule import Thrifty

SOURCES = {
    "molecule": ("BBBP", "BACE", "ESOL"),
    "graph": ("Mutagenicity", "PROTEINS", "IMDB-BINARY"),
    "node": ("PubMed", "film", "Twitch", "Cora"),
}
DESIGNS, RANDOM_DESIGNS = 100, 30
SHIPPED = Path(__file__).parents[1] / "models_zoo" / "presets" / "priors.json"


def recorded(name: str) -> dict[str, Any]:
    """Random designs and then `falcon`'s, validated on a fold too, which steadies their scores."""
    warm_up("cpu")
    trainer, trials = Trainer(dataset := read(name)).without(fold=0), list[Trial]()
    space = space_for(dataset.kind, "default")
    schedule = Thrifty(DESIGNS, 1, *epochs_for(dataset.kind, space, thrifty=True))

    def cost(design: Design) -> float:
        return trainer.family.cost(GraphBlueprint.of(design))

    for number in range(DESIGNS):
        strategy = "random" if number < RANDOM_DESIGNS else "falcon"
        study = Study(space, strategy, DESIGNS, len(trainer.examples), trials=trials, cost=cost)
        trial = study.ask()
        with suppress(TrainingError):
            outcome = trainer.train(
                GraphBlueprint.of(trial.design), schedule.warmup(trials), number
            )
            trial.score = round(trainer.metric.sign * outcome.best.score, 4)
            trial.marks = outcome.marks
        trial.done = True
        trials.append(trial)
    results = [(trial.design, trial.score) for trial in trials]
    return {"signature": signature(report(dataset)), "results": results}


def resumed(name: str, results: Path) -> dict[str, Any]:
    if not (kept := results / f"{name}.json").exists():
        kept.write_text(json.dumps(recorded(name)))
    return json.loads(kept.read_text())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder, from which a broken-off run resumes")
    results = parser.parse_args().results
    results.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        work = {
            kind: {n: pool.submit(resumed, n, results) for n in names}
            for kind, names in SOURCES.items()
        }
        priors = {kind: {n: job.result() for n, job in jobs.items()} for kind, jobs in work.items()}
    SHIPPED.write_text(json.dumps(priors).replace("[{", "\n[{") + "\n")


if __name__ == "__main__":
    main()
