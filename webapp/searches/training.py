"""The job that trains a design: its warm-up, its full training or a rerun."""

from typing import Any

from django.utils import timezone

from search.schedule import training_seed
from webapp.jobs.child import Call
from webapp.jobs.devices import Device
from webapp.jobs.models import Job
from webapp.searches import checkpoints, history, loop, spreading
from webapp.searches.events import emit, emit_trial
from webapp.searches.handlers import SearchHandler
from webapp.searches.models import Run, Status


class Train(SearchHandler):
    def __init__(self, job: Job) -> None:
        super().__init__(
            job, Run.objects.values_list("trial__search", flat=True).get(pk=job.subject)
        )
        # Only under the lock, as another of the trial's trainings may be ending.
        self.run = Run.objects.select_related("trial").get(pk=job.subject)
        self.trial, self.out = self.run.trial, f"weights-{job.stamp}.safetensors"
        self.label += f" trial={self.trial.number}"

    def start(self, device: Device) -> Call:
        search, run, schedule = self.search, self.run, spreading.schedule(self.search)
        self._begin()
        earlier = [] if run.full else history.scores(search)[: self.trial.number]
        course = schedule.final(run.rerun) if run.full else schedule.warmup(earlier)
        resumes = schedule.resumes and run.full and not run.rerun
        is_unchecked = self.trial.reason.get("basis") == "user" and not run.full
        run.epochs, run.device, run.started = 0, device.name, timezone.now()
        self._store(Status.RUNNING)
        self._emit("started", epochs=course.epochs, device=device.name)
        share = device.share(
            min(schedule.window, schedule.final_count if run.full else search.budget)
        )
        arguments = {
            "data": search.dataset.data,
            "design": self.trial.design,
            "course": course,
            "seed": training_seed(search.seed, self.trial.number, run.rerun),
            "deadline": loop.deadline(search),
            "share": share,
            "start": search.stored(self.trial.checkpoint) if resumes else None,
            "limits": search.limits if is_unchecked else {},
            "out": search.fresh(self.out),
        }
        return Call("train", arguments, threads=device.threads(share))

    def progress(self, reports: list[Any]) -> None:
        self.run.epochs, self.run.reported = reports[-1][0], timezone.now()
        self.run.save()
        emit(self.search, "epochs", trial=self.trial.number, stage=self.run.stage, points=reports)

    def succeed(self, result: dict[str, Any]) -> None:
        search, trial, run = self.search, self.trial, self.run
        run.score, loss, spare = result["score"], result["loss"], self.out
        if not run.full:
            trial.warmup_score, trial.warmup_loss = run.score, loss
            for name in ("hits", "parameters", "marks", "ending"):
                setattr(trial, name, result[name])
        trial.sampled |= result["sampled"]
        if run.rerun and result["ending"] == "late":
            run.score = None  # it would wrong its design, and weaken the ensemble
        elif run.rerun:
            spare, run.checkpoint = "", spare
        elif trial.score is None or (search.merit(run.score), -loss) >= (
            search.merit(trial.score),
            -trial.loss,
        ):
            trial.score, trial.loss = run.score, loss
            spare, trial.checkpoint = trial.checkpoint, spare
        self._store(Status.FINISHED)
        if spare:
            search.discard(spare)
        checkpoints.tidy(search)
        scores = {"score": run.score, "loss": loss, "trial_score": trial.score}
        self._emit("finished", **scores, sampled=result["sampled"], ending=result["ending"])
        loop.advance(search)

    def fail(self, cause: str) -> None:
        """A finalist whose full training fails keeps its warm-up's score and weights."""
        self.trial.error = cause
        self._store(Status.FAILED)
        self._emit("failed", error=cause)
        loop.advance(self.search)

    def interrupt(self, cause: str) -> None:
        self._store(Status.QUEUED)
        self._emit("queued")
        super().interrupt(cause)

    def _store(self, status: Status) -> None:
        self.run.status, self.run.reported = status, timezone.now()
        self.run.elapsed = self.search.seconds
        if not self.run.full:
            self.trial.status = status
        self.run.save()
        self.trial.save()

    def _emit(self, kind: str, **content: Any) -> None:
        emit_trial(self.search, f"trial_{kind}", self.trial, stage=self.run.stage, **content)
