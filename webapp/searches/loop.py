"""The one search loop. Each step is decided from the stored trials, under the search's row lock."""

import math
from typing import Any

import numpy as np
from django.utils import timezone

import search as engine
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.searches.events import emit
from webapp.searches.models import OPEN, Phase, Run, Search, Status, Trial

EXPLORING_SHARE = 0.7
TRAINING_SHARE = 0.95
"""Of a time limit: when exploration ends, and when training does."""


def advance(search: Search) -> None:
    """Queue whatever can start now."""
    if search.phase == Phase.EXPLORING:
        _explore(search)
    if search.is_open and search.phase == Phase.FINALISTS:
        _train_finalists(search)


def add_trial(search: Search, design: engine.Design) -> None:
    trial = Trial.objects.create(search=search, number=search.trials.count(), design=design)
    emit(search, "proposed", trial=trial.number, design=design)
    _enqueue(search, "train", Run.objects.create(trial=trial, full=False).pk)


def change(search: Search, **state: Any) -> None:
    for name, value in state.items():
        setattr(search, name, value)
    search.save()
    emit(search, "status", status=search.status, phase=search.phase, error=search.error or None)


def end(search: Search, status: Status, **state: Any) -> None:
    queue.cancel(search.scope)
    search.trials.filter(status__in=OPEN).update(status=Status.CANCELLED)
    Run.objects.filter(trial__search=search, status__in=OPEN).update(status=Status.CANCELLED)
    change(search, status=status, ended=timezone.now(), checkpoint="", **state)
    search.discard("*", keeping=search.model)


def deadline(search: Search, share: float = TRAINING_SHARE) -> float:
    if search.started is None or search.time_limit is None:
        return math.inf
    return search.started.timestamp() + share * search.time_limit


def warmups(search: Search) -> list[engine.Trial]:
    """The trials as a strategy knows them."""
    examples = search.dataset.report["split"]["valid"]

    def known(trial: Trial) -> engine.Trial:
        bits = np.frombuffer(trial.hits, np.uint8)
        hits = np.unpackbits(bits, count=examples).astype(bool) if len(bits) else None
        done = trial.status not in OPEN
        return engine.Trial(
            trial.number, trial.design, done, _merit(search, trial.warmup_score), hits
        )

    return [known(trial) for trial in search.trials.order_by("number")]


def _explore(search: Search) -> None:
    trials, schedule = _scores(search), search.schedule
    scored = any(trial.score is not None for trial in trials)
    # However short the time, the user is owed a model.
    in_time = _now() < deadline(search, EXPLORING_SHARE) or not (scored or _outstanding(search))
    if not scored and _fails_alike(search):
        _give_up(search)
    elif in_time and schedule.may_propose(trials):
        if not _outstanding(search, kind="propose"):
            _enqueue(search, "propose", search.pk)
    elif _outstanding(search):
        return
    elif scored:
        change(search, phase=Phase.FINALISTS)
    else:
        _give_up(search)


def _train_finalists(search: Search) -> None:
    for finalist in search.schedule.finalists(_scores(search)):
        trial = search.trials.get(number=finalist.number)
        has_room = _outstanding(search) < search.schedule.window and _now() < deadline(search)
        if has_room and not trial.runs.filter(full=True).exists():
            _enqueue(search, "train", Run.objects.create(trial=trial, full=True).pk)
    if not _outstanding(search):
        change(search, phase=Phase.TESTING)
        _enqueue(search, "deliver", search.pk)


def _scores(search: Search) -> list[engine.Trial]:
    """As much of the warm-ups as the schedule needs, which is far less to load."""
    fields = "number", "status", "warmup_score", "warmup_loss"
    return [
        engine.Trial(number, {}, status not in OPEN, _merit(search, score), loss=loss)
        for number, status, score, loss in search.trials.order_by("number").values_list(*fields)
    ]


def _merit(search: Search, score: float | None) -> float | None:
    return None if score is None else search.sign * score


def _fails_alike(search: Search) -> bool:
    """Enough trials are awaited that a space of which only half trains is seldom given up."""
    causes = list(search.trials.filter(status=Status.FAILED).values_list("error", flat=True))
    return len(set(causes)) == 1 and len(causes) >= min(max(search.budget // 4, 5), 20)


def _give_up(search: Search) -> None:
    failed = search.trials.filter(status=Status.FAILED).order_by("number")
    causes = " ".join(list(dict.fromkeys(failed.values_list("error", flat=True)))[:3])
    end(search, Status.FAILED, error=f"Every trial failed. {causes}")


def _outstanding(search: Search, **which: str) -> int:
    return Job.objects.filter(scope=search.scope, **which).count()


def _enqueue(search: Search, kind: str, subject: int) -> None:
    local = search.dataset.owner_id is None
    queue.enqueue(kind, subject, search.scope, local, urgent=kind != "train")


def _now() -> float:
    return timezone.now().timestamp()
