"""What a kind of job does to the database. Each method runs in a transaction that holds the job."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name
from typing import Any

from webapp.jobs.child import Call
from webapp.jobs.devices import Device
from webapp.jobs.models import Job

HANDLERS = {
    "read": "webapp.datasets.handlers:Read",
    "supernet": "webapp.searches.handlers:TrainSupernet",
    "propose": "webapp.searches.handlers:Propose",
    "train": "webapp.searches.training:Train",
    "compare": "webapp.searches.handlers:Compare",
    "deliver": "webapp.searches.handlers:Deliver",
    "insight": "webapp.searches.insights:Reflect",
    "predict": "webapp.predictions.handlers:Predict",
}


class Handler(ABC):
    """Making one locks the row that it works on."""

    label: str
    """Names that row in the log."""

    def __init__(self, job: Job) -> None:
        self.job = job

    @abstractmethod
    def start(self, device: Device) -> Call:
        """What the training process is to do. A lost attempt is started again."""

    def progress(self, reports: list[Any]) -> None:
        raise NotImplementedError

    @abstractmethod
    def succeed(self, result: Any, /) -> None: ...

    @abstractmethod
    def fail(self, cause: str, /) -> None: ...

    def interrupt(self, cause: str, /) -> None:
        """A disk is full, or the storage is out of reach."""
        self.fail(cause)


def handler_for(job: Job) -> Handler:
    """On freshly read rows."""
    return resolve_name(HANDLERS[job.kind])(job)
