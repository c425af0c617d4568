"""What the training process can be asked to do. It sees files, never the database."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.torch import load_file, save

from models_zoo import bundle, runtime
from models_zoo.blueprints import blueprint_type
from models_zoo.datasets import DataOptions, Dataset, catalogue, progress, report, store
from models_zoo.delivery import deliver
from models_zoo.errors import NeedsInput
from models_zoo.manifest import Provenance
from models_zoo.spreadsheet import write_csv
from models_zoo.training import Epoch, Trainer
from models_zoo.warmup import warm_up
from search import Design, Space, Study, Trial

PREVIEW_ROWS, PREVIEW_COLUMNS = 20, 14


class Operations:
    def __init__(self, device: str, report: Callable[[Any], None]) -> None:
        self.device = device
        self.report = report
        self._loaded = lru_cache(maxsize=1)(self._load)
        warm_up(device)

    def run(self, operation: str, arguments: dict[str, Any], threads: int) -> Any:
        runtime.use_threads(threads)
        listener = self._announce if operation in ("read", "predict") else lambda *_: None
        with runtime.within_memory(), progress.listening(listener):
            return getattr(self, operation)(**arguments)

    def read(
        self, path: Path, benchmark: str, options: DataOptions, split: Path | None, out: Path
    ) -> dict[str, Any]:
        """With a benchmark's name, the path is the folder of downloads."""
        from models_zoo.datasets.pictures import pictures  # a search starts sooner without these
        from models_zoo.datasets.reading import read_dataset

        try:
            path = catalogue.fetch(benchmark, path) if benchmark else path
            dataset = read_dataset(path, options, split)
        except NeedsInput as error:
            return {"error": str(error), "question": error.question}
        store.save(dataset, out)
        return {"report": report(dataset), "pictures": pictures(dataset)}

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

        dataset, trainer = self._loaded(data)
        blueprint = blueprint_type(dataset.task).of(design)
        outcome = trainer.train(blueprint, epochs, seed, on_epoch, deadline, share)
        runtime.free_memory()
        out.write_bytes(save(outcome.weights))
        return {
            "score": outcome.best.score,
            "loss": outcome.best.validation_loss,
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

    def predict(self, model: Path, path: Path | None, data: Path, out: Path) -> dict[str, Any]:
        loaded = bundle.read(model, self.device)
        table = loaded.predict(path) if path else loaded.predict_unlabelled(store.load(data))
        write_csv(table, out)
        shown = table.iloc[:PREVIEW_ROWS, [*range(table.shape[1] - 2)[:PREVIEW_COLUMNS], -2, -1]]
        cells = shown.map(lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell, "ignore")
        preview = {"columns": list(shown), "rows": cells.fillna("").to_numpy().tolist()}
        return {"rows": len(table), "errors": int(sum(table["error"] != "")), "preview": preview}

    def _announce(self, stage: str, share: float | None) -> None:
        self.report({"stage": stage, "share": share})

    def _load(self, data: Path) -> tuple[Dataset, Trainer]:
        self._loaded.cache_clear()  # or two data sets would be in memory at once
        dataset = store.load(data)
        return dataset, Trainer(dataset, self.device)
