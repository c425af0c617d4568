from typing import Any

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
        self.out = self.dataset.folder / f"arrays-{self.stamp}.npz"

    def start(self, device: Device) -> Call:
        dataset = self.dataset
        first, *others = dataset.upload_folder.iterdir()
        arguments = {
            "path": dataset.upload_folder if others else first,
            "options": DataOptions(**dataset.options),
            "split": dataset.folder / dataset.split_file if dataset.split_file else None,
            "out": self.out,
        }
        return Call("read", arguments)

    def succeed(self, report: dict[str, Any]) -> None:
        self.dataset.status, self.dataset.report = Dataset.Status.READY, report
        self.dataset.arrays = self.out.name
        self.dataset.save()
        self.dataset.discard("arrays-*", keeping=self.out.name)

    def fail(self, cause: str) -> None:
        self.dataset.status, self.dataset.error = Dataset.Status.FAILED, cause
        self.dataset.save()
        self.dataset.discard("arrays-*")
