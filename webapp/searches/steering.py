"""What a user may do to a search once it is launched. Each takes the search's row lock."""

import secrets
from collections.abc import Mapping

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from search import Space, SpaceError
from search.proposal import Proposal
from search.study import with_room_for
from webapp import storage
from webapp.accounts import quotas
from webapp.errors import Refusal
from webapp.jobs import queue
from webapp.searches import checkpoints, insights, loop
from webapp.searches.events import emit_trial
from webapp.searches.models import ACTIVE, OPEN, Phase, Search, Status, Trial
from webapp.searches.plan import MAX_TRIALS, checked_name


@transaction.atomic
def pause(search: Search) -> Search:
    """Trainings that have begun go on to their ends, so that no work is lost."""
    search = _locked(search, *OPEN, action="paused")
    if search.status in ACTIVE:
        loop.pause(search)
    return search


@transaction.atomic
def resume(search: Search) -> Search:
    search = _locked(search, *OPEN, action="resumed")
    if search.status == Status.PAUSED:
        queue.hold(search.scope, False)
        _go_on(search)
        loop.advance(search)
    return search


@transaction.atomic
def cancel(search: Search) -> Search:
    search = _locked(search)
    if search.is_open:
        loop.end(search, Status.CANCELLED)
    return search


@transaction.atomic
def extend(search: Search, trials: int) -> Search:
    search = _locked(search)
    if trials < 1:
        raise SpaceError("An extension needs at least one trial.")
    if search.is_open and search.by_time:
        raise Refusal("This search has no limit on its trials. Extend it once it has finished.")
    _widen(search, trials)
    loop.advance(search)
    return search


@transaction.atomic
def add_design(search: Search, design: Mapping[str, object]) -> Trial:
    """It comes on top of the budget."""
    search = _locked(search)
    checked = Space.from_dict(search.space_document).checked(design)
    for number, other in search.trials.values_list("number", "design"):
        if other == checked:
            raise Refusal(f"Trial {number} has that design already.")
    _widen(search, 1)
    trial = loop.add_trial(search, Proposal(checked, "user"))
    loop.advance(search)
    return trial


@transaction.atomic
def stop_trial(search: Search, number: int) -> Trial:
    """It counts towards the budget, and keeps any score that it has."""
    search = _locked(search)
    trial = get_object_or_404(search.trials, number=number)
    runs = trial.runs.filter(status__in=OPEN)
    if not (ids := list(runs.values_list("pk", flat=True))):
        raise Refusal(f"Trial {number} is not training.")
    queue.cancel(search.scope, kind="train", subject__in=ids)
    runs.update(status=Status.CANCELLED)
    if trial.status in OPEN:
        trial.status, trial.ending = Status.CANCELLED, "stopped"
        trial.save()
    emit_trial(search, "trial_stopped", trial)
    loop.advance(search)
    return trial


@transaction.atomic
def rename(search: Search, name: str) -> Search:
    search = _locked(search)
    search.name = checked_name(name)
    search.save()
    return search


@transaction.atomic
def share(search: Search, is_shared: bool) -> Search:
    """A link that is withdrawn never works again."""
    search = _locked(search)
    search.secret = (search.secret or secrets.token_urlsafe(24)) if is_shared else ""
    search.save()
    return search


@transaction.atomic
def delete(search: Search) -> None:
    queue.cancel(insights.scope(cancel(search)))
    for row in (*search.predictions.all(), search):
        queue.cancel(row.locked().scope)
        row.delete()


def _locked(search: Search, *states: Status, action: str = "") -> Search:
    search = search.locked()
    if states and search.status not in states:
        raise Refusal(f"A {search.status} search cannot be {action}.")
    return search


def _go_on(search: Search) -> None:
    if search.started and search.halted:
        search.idle_seconds += (timezone.now() - search.halted).total_seconds()
    loop.change(
        search, status=Status.RUNNING if search.started else Status.QUEUED, halted=None, error=""
    )


def _widen(search: Search, trials: int) -> None:
    """Back to exploring, with room for that many more. An ended search drops its time limit."""
    quotas.require_room(search.dataset.owner)
    if not search.is_open:
        if not search.model:
            raise Refusal(f"A {search.status} search cannot go on. Clone it instead.")
        needed = {search.stored(name).name for name in checkpoints.names(search)}
        if not needed <= set(storage.names_in(search.scope)):
            raise Refusal("This search has not kept the weights to go on from. Clone it instead.")
        search.budget, search.by_time, search.time_limit = search.trials.count(), False, None
    elif loop.is_past_exploring(search):
        raise Refusal("The time limit leaves no room for that. Try again once it has finished.")
    if not search.by_time:
        search.budget += trials
    if max(search.budget, search.trials.count() + 1) > MAX_TRIALS:
        raise SpaceError(f"A search has at most {MAX_TRIALS:,} trials.")
    with_room_for(Space.from_dict(search.space_document), search.budget)
    # A proposal under way might repeat a new design, and a delivery would end the search.
    queue.cancel(search.scope, kind__in=("propose", "deliver"))
    if search.phase != Phase.SUPERNET:
        search.phase = Phase.EXPLORING
    (loop.change if search.is_open else _go_on)(search)
