import shutil
from functools import partial
from typing import Any

from django.db import transaction

from webapp.jobs.child import Call
from webapp.jobs.devices import Device
from webapp.jobs.handler import Handler
from webapp.jobs.models import Job
from webapp.predictions.models import Prediction


class Predict(Handler):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.prediction = Prediction.objects.select_for_update().get(pk=job.subject)
        self.out = self.prediction.folder / f"predictions-{self.stamp}.csv"

    def start(self, device: Device) -> Call:
        prediction, search = self.prediction, self.prediction.search
        arguments = {
            "model": search.model_path,
            "path": prediction.upload_path if prediction.name else None,
            "data": search.dataset.arrays_path,
            "out": self.out,
        }
        return Call("predict", arguments, threads=device.cores)

    def progress(self, reports: list[Any]) -> None:
        self.prediction.progress = reports[-1]
        self.prediction.save()

    def succeed(self, summary: dict[str, Any]) -> None:
        self.prediction.summary, self.prediction.table = summary, self.out.name
        self._end(Prediction.Status.FINISHED)

    def fail(self, cause: str) -> None:
        self.prediction.error = cause
        self._end(Prediction.Status.FAILED)

    def _end(self, status: Prediction.Status) -> None:
        prediction = self.prediction
        prediction.status = status
        prediction.save()
        prediction.discard("predictions-*", keeping=[prediction.table])
        transaction.on_commit(partial(shutil.rmtree, prediction.upload_folder, ignore_errors=True))
