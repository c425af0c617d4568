"""Insight is worked out on a worker when someone looks, and kept until there are new results."""

import time
from typing import Any, Literal, get_args

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from webapp.jobs import queue
from webapp.jobs.child import Call
from webapp.jobs.devices import Device
from webapp.jobs.handler import Handler
from webapp.jobs.models import Job, Worker
from webapp.jobs.waiting import why_waiting
from webapp.searches.models import ACTIVE, Insight, Search
from webapp.searches.topics import TOPICS

Topic = Literal["effects", "diagnosis", "embeddings", "latency"]
OF_THE_SEARCH: tuple[str, ...] = get_args(Topic)
"""Each trial also has an explanation."""
GROWTH = 1.5
"""With more results, each takes longer than it did the last time."""
ALLOWANCE = 0.03
"""While a search trains, the share of its time so far that all its insight may have taken."""
SPARING = "Waiting, so as not to slow the search."
POLL = 0.2


def scope(search: Search) -> str:
    """Not the search's own, which neither waits for these jobs nor cancels them as it ends."""
    return f"insight-{search.pk}"


def latest(search: Search, topic: str, trial: int = -1) -> dict[str, Any]:
    """What is known now. If there is more to know, a worker is asked."""
    insight = Insight.objects.get_or_create(search=search, topic=topic, trial=trial)[0]
    pending, waiting = insight.basis < TOPICS[topic](search, insight).basis(), ""
    if pending:
        waiting = why_waiting(scope(search)) if _ask(search, insight) else SPARING
    state = {"pending": pending, "waiting": waiting or None, "error": insight.error or None}
    return state | {"basis": insight.basis, "content": insight.content}


def awaited(search: Search, patience: float) -> dict[str, dict[str, Any]]:
    deadline = time.monotonic() + patience
    while True:
        found = {topic: latest(search, topic) for topic in OF_THE_SEARCH}
        is_coming = any(each["pending"] and each["waiting"] != SPARING for each in found.values())
        if not is_coming or not Worker.objects.alive().exists() or time.monotonic() > deadline:
            return found
        time.sleep(POLL)


def _ask(search: Search, insight: Insight) -> bool:
    """Whether a worker has been asked for it, now or before."""
    if _is_queued(insight):
        return True
    if not _is_affordable(search, insight):
        return False
    with transaction.atomic():
        if search.locked() and not _is_queued(insight):
            queue.enqueue("insight", insight.pk, scope(search), search.dataset.owner_id)
    return True


def _is_queued(insight: Insight) -> bool:
    return Job.objects.filter(kind="insight", subject=insight.pk).exists()


def _is_affordable(search: Search, insight: Insight) -> bool:
    if search.status not in ACTIVE:
        return True
    spent = search.insights.aggregate(total=Sum("total_seconds"))["total"]
    queued = Job.objects.filter(scope=scope(search)).values("subject")
    coming = [*Insight.objects.filter(pk__in=queued), insight]
    spent += sum(GROWTH * each.seconds or TOPICS[each.topic].first_seconds for each in coming)
    return spent <= ALLOWANCE * search.seconds


class Reflect(Handler):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.search = Search.objects.get(insights=job.subject).locked()
        self.insight = self.search.insights.get(pk=job.subject)
        self.topic = TOPICS[self.insight.topic](self.search, self.insight)
        self.label = f"search={self.search.pk} topic={self.insight.topic}"

    def start(self, device: Device) -> Call:
        insight = self.insight
        insight.started, insight.coming_basis = timezone.now(), self.topic.basis()
        insight.save()
        return Call(insight.topic, self.topic.arguments())

    def succeed(self, content: dict[str, Any]) -> None:
        self._store(self.topic.completed(content), "")

    def fail(self, cause: str) -> None:
        self._store(self.insight.content, cause)

    def _store(self, content: dict[str, Any], error: str) -> None:
        insight = self.insight
        insight.content, insight.error, insight.basis = content, error, insight.coming_basis
        insight.seconds = (timezone.now() - (insight.started or timezone.now())).total_seconds()
        insight.total_seconds += insight.seconds
        insight.save()
