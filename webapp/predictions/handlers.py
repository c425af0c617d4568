from typing import Any

from webapp.jobs.child import Call
from webapp.jobs.devices import Device
from webapp.jobs.handler import Handler
from webapp.jobs.models import Job
from webapp.predictions.models import Prediction


class Predict(Handler):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.prediction = Prediction.objects.select_for_update().get(pk=job.subject)
        self.label = f"search={self.prediction.search_id} prediction={job.subject}"
        self.out = f"predictions-{job.stamp}.csv"

    def start(self, device: Device) -> Call:
        prediction, search = self.prediction, self.prediction.search
        arguments = {
            "model": search.stored(search.model),
            "path": prediction.upload if prediction.name else None,
            "data": search.dataset.data,
            "out": prediction.fresh(self.out),
        }
        return Call("predict", arguments, threads=device.cores)

    def progress(self, reports: list[Any]) -> None:
        self.prediction.progress = reports[-1]
        self.prediction.save()

    def succeed(self, summary: dict[str, Any]) -> None:
        self.prediction.summary, self.prediction.table = summary, self.out
        self._end(Prediction.Status.FINISHED)

    def fail(self, cause: str) -> None:
        self.prediction.error = cause
        self._end(Prediction.Status.FAILED)

    def _end(self, status: Prediction.Status) -> None:
        prediction = self.prediction
        prediction.status = status
        prediction.save()
        prediction.settle(keeping=[prediction.table])
