"""All that happens in a search, numbered without gaps, so that a listener can always catch up."""

from typing import Any

from django.db import transaction
from django.db.models import Max

from webapp.searches import trials, wakeups
from webapp.searches.models import Event, Search, Trial

PAGE = 500


def emit(search: Search, kind: str, **content: Any) -> None:
    """The caller holds the search's row lock, which puts numbers in the order of commits."""
    Event.objects.create(search=search, seq=last(search) + 1, content={"type": kind} | content)
    transaction.on_commit(lambda: wakeups.send(search.pk), robust=True)


def emit_trial(search: Search, kind: str, trial: Trial, **content: Any) -> None:
    """With the trial's whole state, so that no listener need work that out."""
    emit(search, kind, trial=trial.number, **content, state=trials.rows(search, [trial.number])[0])


def last(search: Search) -> int:
    return search.events.aggregate(last=Max("seq"))["last"] or 0


def after(search_id: int, seq: int) -> list[dict[str, Any]]:
    rows = Event.objects.filter(search=search_id, seq__gt=seq).order_by("seq")
    return [{"seq": seq} | content for seq, content in rows.values_list("seq", "content")[:PAGE]]
