"""The one search loop. Each step is decided from the stored trials, under the search's row lock."""

import math
from typing import Any

from django.utils import timezone

import search as engine
from search.graph import nearest
from search.proposal import Proposal
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.searches import checkpoints, history, insights, spreading
from webapp.searches.events import emit, emit_trial
from webapp.searches.models import ACTIVE, OPEN, Phase, Run, Search, Status, Trial

TRAINING_SHARE = 0.93
"""Of a time limit: when training ends."""
BASELINES_SHARE, SUPERNET_SHARE = 0.25, 0.4
NEAREST_AMONG = 300
"""The latest trials, so that a long search does not slow down."""


def advance(search: Search) -> None:
    """Queue whatever can start now."""
    if search.status not in ACTIVE or awaited(search):
        return
    if search.phase == Phase.SUPERNET and not _outstanding(search, kind="supernet"):
        enqueue(search, "supernet", search.pk)
    if search.phase == Phase.EXPLORING:
        _explore(search)
    if search.status in ACTIVE and search.phase == Phase.FINALISTS:
        _train_finalists(search)


def awaited(search: Search) -> Search | None:
    """The search that must end before this one starts."""
    if search.started or not search.after_id:
        return None
    return Search.objects.filter(pk=search.after_id, status__in=OPEN).first()


def add_trial(search: Search, proposal: Proposal) -> Trial:
    candidates = [design for design, _ in proposal.candidates]
    first = max(0, search.trials.count() - NEAREST_AMONG)
    latest = search.trials.filter(number__gte=first).order_by("number")
    earlier = list(latest.values_list("design", flat=True))
    space = engine.Space.from_dict(search.space_document)
    places = nearest(space, [proposal.design, *candidates], earlier)
    own, *others = (place if place is None else first + place for place in places)
    trial = Trial(search=search, number=first + len(earlier), design=proposal.design)
    trial.reason = {
        "basis": proposal.basis,
        "predicted": search.predicted(proposal.predicted),
        "uncertainty": proposal.uncertainty,
        "nearest": own,
    }
    trial.candidates = [
        {"design": design, "predicted": search.predicted(merit), "nearest": other}
        for (design, merit), other in zip(proposal.candidates, others, strict=True)
    ]
    trial.save()
    enqueue(search, "train", Run.objects.create(trial=trial, full=False).pk)
    emit_trial(search, "proposed", trial, design=trial.design, candidates=trial.candidates)
    return trial


def run_out(search: Search) -> None:
    """No further design is within the limits, so the search makes do with those it has."""
    if count := search.trials.count():
        return change(search, budget=count)
    limits = [f"{search.max_parameters:,} parameters"] if search.max_parameters else []
    limits += [f"{search.max_latency:g} ms"] if search.max_latency else []
    advice = "Raise the limit, or give the space smaller designs."
    error = f"No design was found within the limit of {' and '.join(limits)}. {advice}"
    return end(search, Status.FAILED, error=error)


def change(search: Search, **state: Any) -> None:
    for name, value in state.items():
        setattr(search, name, value)
    search.save()
    budget, error = None if search.by_time else search.budget, search.error or None
    emit(search, "status", status=search.status, phase=search.phase, budget=budget, error=error)


def pause(search: Search, cause: str = "") -> None:
    queue.hold(search.scope, True)
    change(search, status=Status.PAUSED, halted=search.halted or timezone.now(), error=cause)


def end(search: Search, status: Status, **state: Any) -> None:
    queue.cancel(search.scope)
    search.trials.filter(status__in=OPEN).update(status=Status.CANCELLED)
    Run.objects.filter(trial__search=search, status__in=OPEN).update(status=Status.CANCELLED)
    change(search, status=status, halted=search.halted or timezone.now(), **state)
    if status == Status.FINISHED and search.dataset.owner_id is not None:
        insights.latest(search, "effects")
    for follower in search.followers.filter(started=None):
        follower = follower.locked()
        follower.after = awaited(search)  # if this one is cancelled before its turn
        follower.save()
        advance(follower)
    may_go_on = checkpoints.names(search) if search.model else []
    search.settle(keeping={search.model, search.single, *may_go_on})


def deadline(search: Search, share: float = TRAINING_SHARE) -> float:
    if search.started is None or search.time_limit is None:
        return math.inf
    return search.started.timestamp() + search.idle_seconds + share * search.time_limit


def is_past_exploring(search: Search) -> bool:
    share = min(search.schedule.exploring_share, TRAINING_SHARE)
    return search.seconds >= share * (search.time_limit or math.inf)


def deadline_of_baselines(search: Search) -> float:
    return min(deadline(search), _now() + BASELINES_SHARE * (search.time_limit or math.inf))


def _explore(search: Search) -> None:
    trials, schedule = history.scores(search), spreading.schedule(search)
    scored = any(trial.score is not None for trial in trials)
    # However short the time, the user is owed a model.
    in_time = not is_past_exploring(search) or not (scored or _exploring(search))
    if not scored and _fails_alike(search):
        _give_up(search)
    elif in_time and schedule.may_propose(trials):
        if not _outstanding(search, kind="propose"):
            enqueue(search, "propose", search.pk)
    elif _exploring(search):
        if not in_time or len(trials) >= search.budget:
            _compare(search)  # as the last warm-ups leave slots idle
    elif scored:
        _compare(search)
        change(search, phase=Phase.FINALISTS)
    else:
        _give_up(search)


def _compare(search: Search) -> None:
    if not search.baselines_queued and search.dataset.kind != "image":
        search.baselines_queued = True
        search.save()
        enqueue(search, "compare", search.pk)


def _train_finalists(search: Search) -> None:
    schedule, runs = spreading.schedule(search), Run.objects.filter(trial__search=search, full=True)
    begun = set(runs.values_list("trial__number", "rerun"))
    waiting = [final for final in schedule.finals(history.scores(search)) if final not in begun]
    room = schedule.window - _outstanding(search) if _now() < deadline(search) else 0
    for number, rerun in waiting[: max(room, 0)]:
        trial = search.trials.get(number=number)
        enqueue(search, "train", Run.objects.create(trial=trial, full=True, rerun=rerun).pk)
    if not _outstanding(search):
        change(search, phase=Phase.TESTING)
        enqueue(search, "deliver", search.pk)


def _fails_alike(search: Search) -> bool:
    """Enough trials are awaited that a space of which only half trains is seldom given up."""
    causes = list(search.trials.filter(status=Status.FAILED).values_list("error", flat=True))
    return len(set(causes)) == 1 and len(causes) >= min(max(search.budget // 4, 5), 20)


def _give_up(search: Search) -> None:
    failed = search.trials.filter(status=Status.FAILED).order_by("number")
    causes = " ".join(list(dict.fromkeys(failed.values_list("error", flat=True)))[:3])
    error = f"Every trial failed. {causes}" if causes else "Every trial was stopped."
    end(search, Status.FAILED, error=error)


def _outstanding(search: Search, **which: str) -> int:
    return Job.objects.filter(scope=search.scope, **which).count()


def _exploring(search: Search) -> bool:
    return Job.objects.filter(scope=search.scope, kind__in=("propose", "train")).exists()


def enqueue(search: Search, kind: str, subject: int) -> None:
    owner, held = search.dataset.owner_id, search.status == Status.PAUSED
    urgent = kind in ("propose", "deliver")
    queue.enqueue(kind, subject, search.scope, owner, urgent=urgent, held=held)


def _now() -> float:
    return timezone.now().timestamp()
