"""The jobs of a search, but for its trainings."""

from typing import Any

from django.utils import timezone

from search.proposal import Proposal
from search.schedule import training_seed
from webapp.jobs.child import Call
from webapp.jobs.devices import Device
from webapp.jobs.handler import Handler
from webapp.jobs.models import Job
from webapp.searches import checkpoints, history, loop, spreading
from webapp.searches.events import emit
from webapp.searches.models import Past, Phase, Search, Status


class SearchHandler(Handler):
    def __init__(self, job: Job, search_id: int | None = None) -> None:
        super().__init__(job)
        locked = Search.objects.with_data().select_for_update(of=["self"])
        self.search = locked.get(pk=search_id or job.subject)
        self.label = f"search={self.search.pk}"

    def fail(self, cause: str) -> None:
        loop.end(self.search, Status.FAILED, error=cause)

    def interrupt(self, cause: str) -> None:
        """A command has nobody to resume it."""
        if self.job.owner is None:
            return loop.end(self.search, Status.FAILED, error=cause)
        loop.pause(self.search, f"{cause} Resume the search once that is put right.")
        return loop.enqueue(self.search, self.job.kind, self.job.subject)

    def _begin(self) -> None:
        if self.search.status == Status.QUEUED:
            loop.change(self.search, status=Status.RUNNING, started=timezone.now())


class TrainSupernet(SearchHandler):
    def start(self, device: Device) -> Call:
        search, share = self.search, device.share(self.search.concurrency)
        self._begin()
        arguments = {
            "data": search.dataset.data,
            "method": search.strategy,
            "space": search.space_document,
            "seed": training_seed(search.seed, 0),
            "epochs": search.full_epochs,
            "deadline": loop.deadline(search, loop.SUPERNET_SHARE),
            "share": share,
        }
        return Call("supernet", arguments, threads=device.threads(share))

    def progress(self, reports: list[Any]) -> None:
        self.search.supernet = reports[-1]
        self.search.save()
        emit(self.search, "supernet", **reports[-1])

    def succeed(self, beliefs: dict[str, list[float]]) -> None:
        supernet = self.search.supernet | {"beliefs": beliefs}
        loop.change(self.search, supernet=supernet, phase=Phase.EXPLORING)
        loop.advance(self.search)


class Propose(SearchHandler):
    def start(self, device: Device) -> Call:
        search = self.search
        self._begin()
        study = {
            "space": search.space_document,
            "strategy": search.strategy,
            "budget": search.budget,
            "seed": search.seed,
        }
        if search.supernet:
            study["beliefs"] = search.supernet["beliefs"]
        arguments = {
            "key": f"{search.scope}-{search.budget}",
            "study": study,
            "past": Past.objects.filter(search=search).values_list("results", flat=True).first()
            or [],
            "trials": spreading.schedule(search).history(history.warmups(search)),
            "data": search.dataset.data,
            "limits": search.limits,
            "thrifty": search.thrifty,
        }
        return Call("propose", arguments)

    def succeed(self, proposal: Proposal | None) -> None:
        if proposal is None:
            loop.run_out(self.search)
        else:
            loop.add_trial(self.search, proposal)
        loop.advance(self.search)


class Compare(SearchHandler):
    """Trains the baselines. A search can do without them."""

    def start(self, device: Device) -> Call:
        search, share = self.search, device.share(self.search.schedule.window)
        arguments = {
            "data": search.dataset.data,
            "deadline": loop.deadline_of_baselines(search),
            "share": share,
            "out": search.fresh(self._name),
        }
        return Call("compare", arguments, threads=device.threads(share))

    def succeed(self, result: None) -> None:
        self.search.baselines = self._name
        self.search.save()
        loop.advance(self.search)

    def fail(self, cause: str) -> None:
        loop.advance(self.search)

    @property
    def _name(self) -> str:
        return f"baselines-{self.job.stamp}.npz"


class Deliver(SearchHandler):
    def start(self, device: Device) -> Call:
        search = self.search
        best, others = checkpoints.offered(search)
        arguments = {
            "data": search.dataset.data,
            "best": best,
            "others": others,
            "validation": search.ranked[0].score,
            "limits": search.limits,
            "baselines": search.stored(search.baselines) if search.baselines else None,
            "search": {
                "data": search.dataset.name,
                "strategy": search.strategy,
                "trials": search.trials.count(),
                "seed": search.seed,
            },
            "out": search.fresh(self._name("model")),
            "single": search.fresh(self._name("single")),
        }
        return Call(
            "deliver", arguments, threads=device.cores if search.dataset.kind == "image" else 1
        )

    def succeed(self, assessment: dict[str, Any]) -> None:
        single = self._name("single") if len(assessment["members"]) > 1 else ""
        files = {"model": self._name("model"), "single": single}
        loop.end(
            self.search,
            Status.FINISHED,
            test=assessment.pop("test"),
            tests=self.search.tests + 1,
            assessment=assessment,
            **files,
        )

    def _name(self, which: str) -> str:
        return f"{which}-{self.job.stamp}.zip"
