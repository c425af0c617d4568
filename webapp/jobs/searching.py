"""The operations of a search, in the training process."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.torch import load_file, save

from models_zoo import baselines, bundle, ensemble, runtime
from models_zoo.blueprints import blueprint_type
from models_zoo.datasets import Dataset, store
from models_zoo.delivery import deliver
from models_zoo.ensemble import Member
from models_zoo.errors import TrainingError
from models_zoo.limits import Limits
from models_zoo.manifest import Provenance
from models_zoo.run import Epoch
from models_zoo.training import Trainer
from search import Design, Space, Study, Trial
from search.course import Course
from search.proposal import Proposal
from search.study import Exhausted
from search.trial import Past
from webapp.jobs.child import Checkpoint


class Searching:
    def __init__(self, device: str, report: Callable[[Any], None]) -> None:
        self.device = device
        self.report = report
        self._loaded = lru_cache(maxsize=1)(self._load)
        self._studies: dict[str, Study] = {}
        """The latest few, as learning a past takes longer than a proposal."""

    def propose(
        self,
        key: str,
        study: dict[str, Any],
        past: Past,
        trials: list[Trial],
        data: Path,
        limits: dict[str, Any],
        thrifty: bool,
    ) -> Proposal | None:
        """None if no further design is within the limits."""

        def cost(design: Design) -> float:
            dataset, trainer = self._loaded(data)
            return trainer.family.cost(blueprint_type(dataset.task).of(design))

        def admits(design: Design) -> bool:
            dataset, trainer = self._loaded(data)
            blueprint = blueprint_type(dataset.task).of(design)
            return Limits(**limits).share(trainer, blueprint).max() <= 1

        if key not in self._studies:
            options: dict[str, Any] = study | {"space": Space.from_dict(study["space"])}
            new = Study(**options, past=past, cost=cost if thrifty else None)
            self._studies = dict([*self._studies.items()][-7:]) | {key: new}
        own = self._studies[key]
        own.trials = trials
        try:
            return (own.ask(admits) if any(limits.values()) else own.ask()).proposal
        except Exhausted:
            return None

    def train(
        self,
        data: Path,
        design: Design,
        course: Course,
        seed: int,
        deadline: float,
        share: float,
        start: Path | None,
        limits: dict[str, Any],
        out: Path,
    ) -> dict[str, Any]:
        """The limits are for a design that no proposal has checked."""

        def on_epoch(epoch: Epoch) -> None:
            self.report([epoch.number, round(epoch.loss, 5), epoch.score])

        dataset, trainer = self._loaded(data)
        blueprint, weights = (
            blueprint_type(dataset.task).of(design),
            load_file(start) if start else None,
        )
        if Limits(**limits).share(trainer, blueprint).max() > 1:
            raise TrainingError("The design is over the search's limit on parameters or latency.")
        outcome = trainer.train(blueprint, course, seed, on_epoch, deadline, share, weights)
        runtime.free_memory()
        out.write_bytes(save(outcome.weights))
        return {
            "score": outcome.best.score,
            "loss": outcome.best.validation_loss,
            "hits": np.packbits(outcome.best.hits).tobytes(),
            "parameters": outcome.parameters,
            "sampled": outcome.sampled,
            "marks": outcome.marks,
            "ending": outcome.ending,
        }

    def supernet(
        self,
        data: Path,
        method: str,
        space: dict[str, Any],
        seed: int,
        epochs: int,
        deadline: float,
        share: float,
    ) -> dict[str, list[float]]:
        from models_zoo.one_shot import METHODS  # other searches start sooner without them

        weighing = METHODS[method](self._loaded(data)[1], Space.from_dict(space), seed, share)
        return weighing.search(epochs, deadline, self.report)

    def compare(self, data: Path, deadline: float, share: float, out: Path) -> None:
        found: dict[str, Any] = dict(baselines.learnt(*self._loaded(data), deadline, share))
        np.savez(out, **found)

    def deliver(
        self,
        data: Path,
        best: Checkpoint[Path],
        others: list[list[Checkpoint[Path]]],
        validation: float,
        limits: dict[str, Any],
        baselines: Path | None,
        search: Any,
        out: Path,
        single: Path,
    ) -> dict[str, Any]:
        def loaded(checkpoint: Checkpoint[Path]) -> Member:
            trial, design, path = checkpoint
            return Member(trial, design, load_file(path))

        dataset, trainer = self._loaded(data)
        groups = [list(map(loaded, group)) for group in others]
        members = ensemble.chosen(trainer, loaded(best), groups, Limits(**limits))
        rivals = dict(np.load(baselines)) if baselines else {}
        models = deliver(dataset, trainer, members, validation, Provenance(**search), rivals)
        for model, path in zip(models, (out, single), strict=False):
            bundle.write(model, path)
        manifest = models[0].manifest
        assert manifest.verdict
        return manifest.verdict.model_dump() | {
            "validation": manifest.validation,
            "test": manifest.test,
            "members": [member.trial for member in members],
            "parameters": models[0].size,
        }

    def _load(self, data: Path) -> tuple[Dataset, Trainer]:
        self._loaded.cache_clear()  # or two data sets would be in memory at once
        dataset = store.load(data)
        return dataset, Trainer(dataset, self.device)
