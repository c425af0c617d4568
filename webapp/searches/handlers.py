"""The three jobs of a search."""

from typing import Any

from django.utils import timezone

from search import Design
from search.schedule import training_seed
from webapp.jobs.child import Call
from webapp.jobs.devices import Device
from webapp.jobs.handler import Handler
from webapp.jobs.models import Job
from webapp.searches import loop
from webapp.searches.events import emit
from webapp.searches.models import Run, Search, Status


class SearchHandler(Handler):
    def __init__(self, job: Job, search_id: int | None = None) -> None:
        super().__init__(job)
        self.search = Search.objects.select_for_update().get(pk=search_id or job.subject)

    def fail(self, cause: str) -> None:
        loop.end(self.search, Status.FAILED, error=cause)


class Propose(SearchHandler):
    def start(self, device: Device) -> Call:
        search = self.search
        if search.status == Status.QUEUED:
            loop.change(search, status=Status.RUNNING, started=timezone.now())
        arguments = {
            "space": search.space_document,
            "strategy": search.strategy,
            "budget": search.budget,
            "seed": search.seed,
            "trials": search.schedule.history(loop.warmups(search)),
        }
        return Call("propose", arguments)

    def succeed(self, design: Design) -> None:
        loop.add_trial(self.search, design)
        loop.advance(self.search)


class Train(SearchHandler):
    def __init__(self, job: Job) -> None:
        self.run = Run.objects.select_related("trial").get(pk=job.subject)
        self.trial = self.run.trial
        super().__init__(job, self.trial.search_id)
        self.out = self.search.folder / f"weights-{self.stamp}.safetensors"

    def start(self, device: Device) -> Call:
        search, run, schedule = self.search, self.run, self.search.schedule
        epochs = schedule.full_epochs if run.full else schedule.warmup_epochs
        run.epochs, run.device, run.started = 0, device.name, timezone.now()
        self._store(Status.RUNNING)
        self._emit("started", epochs=epochs, device=device.name)
        share = device.share(
            min(schedule.window, schedule.finalist_count if run.full else search.budget)
        )
        arguments = {
            "data": search.dataset.arrays_path,
            "design": self.trial.design,
            "epochs": epochs,
            "seed": training_seed(search.seed, self.trial.number),
            "deadline": loop.deadline(search),
            "share": share,
            "out": self.out,
        }
        return Call("train", arguments, threads=max(1, int(share * device.cores)))

    def progress(self, reports: list[Any]) -> None:
        self.run.epochs, self.run.reported = reports[-1][0], timezone.now()
        self.run.save()
        self._emit("epochs", points=reports)

    def succeed(self, result: dict[str, Any]) -> None:
        search, trial, score = self.search, self.trial, result["score"]
        loss, sign = result["loss"], search.sign
        if not self.run.full:
            trial.warmup_score, trial.warmup_loss, trial.hits = score, loss, result["hits"]
        trial.sampled |= result["sampled"]
        improves = trial.score is None or (sign * score, -loss) >= (sign * trial.score, -trial.loss)
        if improves:
            trial.score, trial.loss, trial.parameters = score, loss, result["parameters"]
        self._store(Status.FINISHED)
        spare = self.out.name
        if improves and search.best == trial:
            spare, search.checkpoint = search.checkpoint, self.out.name
            search.save()
        if spare:
            search.discard(spare)
        scores = {"score": score, "loss": loss, "trial_score": trial.score}
        self._emit("finished", **scores, sampled=result["sampled"])
        loop.advance(search)

    def fail(self, cause: str) -> None:
        """A finalist whose full training fails keeps its warm-up's score and weights."""
        self.trial.error = cause
        self._store(Status.FAILED)
        self._emit("failed", error=cause)
        loop.advance(self.search)

    def _store(self, status: Status) -> None:
        self.run.status, self.run.reported = status, timezone.now()
        if not self.run.full:
            self.trial.status = status
        self.run.save()
        self.trial.save()

    def _emit(self, kind: str, **content: Any) -> None:
        kind = kind if kind == "epochs" else f"trial_{kind}"
        emit(self.search, kind, trial=self.trial.number, stage=self.run.stage, **content)


class Deliver(SearchHandler):
    def start(self, device: Device) -> Call:
        search, best = self.search, self.search.ranked[0]
        is_images = search.dataset.task.startswith("image")
        arguments = {
            "data": search.dataset.arrays_path,
            "design": best.design,
            "checkpoint": search.folder / search.checkpoint,
            "validation": best.score,
            "search": {
                "data": search.dataset.name,
                "strategy": search.strategy,
                "trials": search.trials.count(),
                "seed": search.seed,
            },
            "out": search.folder / self._name,
        }
        return Call("deliver", arguments, threads=device.cores if is_images else 1)

    def succeed(self, test: float) -> None:
        loop.end(self.search, Status.FINISHED, test=test, model=self._name)

    @property
    def _name(self) -> str:
        return f"model-{self.stamp}.zip"
