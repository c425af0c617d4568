"""What the training process can be asked to do. It sees files, never the database."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.torch import load_file, save

from models_zoo import bundle, runtime
from models_zoo.blueprint import Blueprint
from models_zoo.datasets import DataOptions, Dataset, read_dataset, report, store
from models_zoo.delivery import deliver
from models_zoo.manifest import Provenance
from models_zoo.training import Epoch, Trainer
from models_zoo.warmup import warm_up
from search import Design, Space, Study, Trial


class Operations:
    def __init__(self, device: str, report: Callable[[Any], None]) -> None:
        self.device = device
        self.report = report
        self._loaded = lru_cache(maxsize=1)(self._load)
        warm_up(device)

    def run(self, operation: str, arguments: dict[str, Any], threads: int) -> Any:
        runtime.use_threads(threads)
        with runtime.within_memory():
            return getattr(self, operation)(**arguments)

    def read(self, path: Path, options: DataOptions, split: Path | None, out: Path) -> Any:
        dataset = read_dataset(path, options, split)
        store.save(dataset, out)
        return report(dataset)

    def propose(
        self, space: Any, strategy: str, budget: int, seed: int, trials: list[Trial]
    ) -> Design:
        return Study(Space.from_dict(space), strategy, budget, seed, trials=trials).ask().design

    def train(
        self,
        data: Path,
        design: Design,
        epochs: int,
        seed: int,
        deadline: float,
        share: float,
        out: Path,
    ) -> dict[str, Any]:
        def on_epoch(epoch: Epoch) -> None:
            self.report([epoch.number, round(epoch.loss, 5), epoch.score])

        _, trainer = self._loaded(data)
        outcome = trainer.train(Blueprint.of(design), epochs, seed, on_epoch, deadline, share)
        runtime.free_memory()
        out.write_bytes(save(outcome.weights))
        return {
            "score": outcome.best.score,
            "hits": np.packbits(outcome.best.hits).tobytes(),
            "parameters": outcome.parameters,
            "sampled": outcome.sampled,
        }

    def deliver(
        self,
        data: Path,
        design: Design,
        checkpoint: Path,
        validation: float,
        search: Any,
        out: Path,
    ) -> float | None:
        weights, provenance = load_file(checkpoint), Provenance(**search)
        model = deliver(*self._loaded(data), design, weights, validation, provenance)
        bundle.write(model, out)
        return model.manifest.test

    def _load(self, data: Path) -> tuple[Dataset, Trainer]:
        self._loaded.cache_clear()  # or two data sets would be in memory at once
        dataset = store.load(data)
        return dataset, Trainer(dataset, self.device)
