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
    if search.is_open and search.phase == Phase.FINALISTS and not _outstanding(search):
        change(search, phase=Phase.TESTING)
        _enqueue(search, "deliver", search.pk)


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
        return engine.Trial(trial.number, trial.design, done, trial.warmup_score, hits)

    return [known(trial) for trial in search.trials.order_by("number")]


def _explore(search: Search) -> None:
    rows = search.trials.order_by("number").values_list("number", "status", "warmup_score")
    trials = [engine.Trial(n, {}, status not in OPEN, score) for n, status, score in rows]
    finalists, schedule = search.schedule.finalists(trials), search.schedule
    # However short the time, the user is owed a model.
    in_time = _now() < deadline(search, EXPLORING_SHARE) or not (finalists or _outstanding(search))
    if not finalists and _fails_alike(search):
        _give_up(search)
    elif in_time and schedule.may_propose(trials):
        if not _outstanding(search, kind="propose"):
            _enqueue(search, "propose", search.pk)
    elif not _outstanding(search):
        _train_finalists(search, [trial.number for trial in finalists])


def _train_finalists(search: Search, numbers: list[int]) -> None:
    if not numbers:
        return _give_up(search)
    change(search, phase=Phase.FINALISTS)
    for number in numbers if _now() < deadline(search) else []:
        run = Run.objects.create(trial=search.trials.get(number=number), full=True)
        _enqueue(search, "train", run.pk)
    return None


def _fails_alike(search: Search) -> bool:
    """Enough trials are awaited that a space of which only half trains is seldom given up."""
    causes = list(search.trials.filter(status=Status.FAILED).values_list("error", flat=True))
    return len(set(causes)) == 1 and len(causes) >= min(max(search.budget // 4, 5), 20)


def _give_up(search: Search) -> None:
    failed = search.trials.filter(status=Status.FAILED).order_by("number")
    causes = " ".join(list(dict.fromkeys(failed.values_list("error", flat=True)))[:3])
    end(search, Status.FAILED, error=f"Every trial failed. {causes}")


def _outstanding(search: Search, **which: str) -> bool:
    return Job.objects.filter(scope=search.scope, **which).exists()


def _enqueue(search: Search, kind: str, subject: int) -> None:
    local = search.dataset.owner_id is None
    queue.enqueue(kind, subject, search.scope, local, urgent=kind != "train")


def _now() -> float:
    return timezone.now().timestamp()
