from typing import Any

from django.conf import settings

from models_zoo.datasets import DataOptions
from webapp.datasets.models import Dataset
from webapp.jobs.child import Call
from webapp.jobs.devices import Device
from webapp.jobs.handler import Handler
from webapp.jobs.models import Job


class Read(Handler):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.dataset = Dataset.objects.select_for_update().get(pk=job.subject)
        self.label, self.out = f"dataset={job.subject}", f"arrays-{job.stamp}.npz"

    def start(self, device: Device) -> Call:
        dataset = self.dataset
        arguments = {
            "path": settings.BENCHMARKS if dataset.benchmark else dataset.upload,
            "benchmark": dataset.benchmark,
            "options": DataOptions(**dataset.options),
            "split": dataset.stored(dataset.split_file) if dataset.split_file else None,
            "out": dataset.fresh(self.out),
        }
        return Call("read", arguments)

    def progress(self, reports: list[Any]) -> None:
        self.dataset.progress = reports[-1]
        self.dataset.save(update_fields=["progress"])

    def succeed(self, result: dict[str, Any]) -> None:
        if "question" in result:
            offered = [{"name": name, "owner": ""} for name in result["question"]["candidates"]]
            known = self.dataset.columns or offered
            return self._end(Dataset.Status.NEEDS_INPUT, columns=known, **result)
        columns = result["report"]["columns"]
        return self._end(Dataset.Status.READY, arrays=self.out, columns=columns, **result)

    def fail(self, cause: str) -> None:
        self._end(Dataset.Status.FAILED, error=cause)

    def _end(self, status: Dataset.Status, arrays: str = "", **state: Any) -> None:
        Dataset.objects.filter(pk=self.dataset.pk).update(status=status, arrays=arrays, **state)
        self.dataset.settle("arrays-", keeping=[arrays])
