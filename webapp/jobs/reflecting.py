"""The operations that work out a search's insight, in the training process."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from models_zoo import bundle
from models_zoo.blueprints import blueprint_type
from models_zoo.datasets import store
from models_zoo.limits import latency
from search import Design, Space
from search.insight import effects, importance, network
from webapp.jobs.searching import Searching

Results = dict[int, tuple[Design, float]]
"""By trial: its design, and its warm-up's score, higher being better."""
TIMING_SECONDS = 1.0


class Reflecting(Searching):
    def effects(self, space: dict[str, Any], results: Results) -> dict[str, Any]:
        arguments = _unpacked(space, results)
        found, interaction = effects.analysed(*arguments)
        history = importance.history(*arguments)
        return {
            "importance": history.get(len(results)) or importance.alike(arguments[0]),
            "history": [{"results": count, "shares": each} for count, each in history.items()],
            "effects": list(map(asdict, found)),
            "interaction": interaction and asdict(interaction),
        }

    def embeddings(self, space: dict[str, Any], results: Results) -> dict[str, Any]:
        numbers, points = (
            list(results),
            list(map(asdict, network.mapped(*_unpacked(space, results)))),
        )
        for point in points:
            point["trial"] = None if (place := point.pop("result")) is None else numbers[place]
        return {"points": points}

    def explanation(self, space: dict[str, Any], results: Results, design: Design) -> Any:
        predicted, shares = network.explained(*_unpacked(space, results), design)
        return {"predicted": predicted, "shares": shares}

    def latency(self, data: Path, designs: dict[int, Design]) -> dict[str, float]:
        """Of the first few, so that the slot is soon free for other work."""
        (dataset, trainer), found = self._loaded(data), {}
        deadline = time.monotonic() + TIMING_SECONDS
        for number, design in designs.items():
            blueprint = blueprint_type(dataset.task).of(design)
            found[str(number)] = latency(trainer, blueprint, trainer.family.network(blueprint))
            if time.monotonic() > deadline:
                break
        return found

    def diagnosis(self, data: Path, model: Path) -> dict[str, Any]:
        from models_zoo.diagnosis import diagnosis  # a search starts sooner without its libraries

        dataset = self._loaded(data)[0]
        return diagnosis(bundle.read(model, self.device), dataset, store.load_smiles(data))


def _unpacked(space: dict[str, Any], results: Results) -> tuple[Space, list[Design], np.ndarray]:
    scores = np.array([score for _, score in results.values()])
    return Space.from_dict(space), [design for design, _ in results.values()], scores
