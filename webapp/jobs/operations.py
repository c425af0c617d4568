"""What the training process can be asked to do. It sees files, never the database."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from models_zoo import bundle, runtime
from models_zoo.datasets import DataOptions, catalogue, progress, report, store
from models_zoo.errors import NeedsInput
from models_zoo.spreadsheet import write_csv
from models_zoo.warmup import warm_up
from webapp.jobs.reflecting import Reflecting

PREVIEW_ROWS, PREVIEW_COLUMNS = 20, 14


class Operations(Reflecting):
    def __init__(self, device: str, report: Callable[[Any], None]) -> None:
        super().__init__(device, report)
        runtime.require_room(device)
        warm_up(device)

    def run(self, operation: str, arguments: dict[str, Any], threads: int) -> Any:
        runtime.require_room(self.device)
        runtime.use_threads(threads)
        with runtime.within_memory():
            return getattr(self, operation)(**arguments)

    def read(
        self, path: Path, benchmark: str, options: DataOptions, split: Path | None, out: Path
    ) -> dict[str, Any]:
        """With a benchmark's name, the path is the folder of downloads."""
        from models_zoo.datasets.pictures import pictures  # a search starts sooner without these
        from models_zoo.datasets.reading import read_dataset

        try:
            with progress.listening(self._announce):
                path = catalogue.fetch(benchmark, path) if benchmark else path
                dataset = read_dataset(path, options, split)
        except NeedsInput as error:
            return {"error": str(error), "question": error.question}
        return store.save(dataset, out) | {"report": report(dataset), "pictures": pictures(dataset)}

    def predict(self, model: Path, path: Path | None, data: Path, out: Path) -> dict[str, Any]:
        loaded = bundle.read(model, self.device)
        with progress.listening(self._announce):
            table = loaded.predict(path) if path else loaded.predict_unlabelled(store.load(data))
        write_csv(table, out)
        shown = table.iloc[:PREVIEW_ROWS, [*range(table.shape[1] - 2)[:PREVIEW_COLUMNS], -2, -1]]
        cells = shown.map(lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell, "ignore")
        preview = {"columns": list(shown), "rows": cells.fillna("").to_numpy().tolist()}
        return {"rows": len(table), "errors": int(sum(table["error"] != "")), "preview": preview}

    def _announce(self, stage: str, share: float | None) -> None:
        self.report({"stage": stage, "share": share})
