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
from webapp.searches.sentences import sentences

Topic = Literal["effects", "diagnosis", "embeddings", "latency"]
OF_THE_SEARCH: tuple[str, ...] = get_args(Topic)
"""Each trial also has an explanation."""
FIRST_SECONDS = {"effects": 0.2, "embeddings": 3, "explanation": 3, "latency": 1.5, "diagnosis": 3}
"""About what each takes, until it has been timed."""
GROWTH = 1.5
"""With more results, each takes longer than it did the last time."""
ALLOWANCE = 0.03
"""While a search trains, the share of its time so far that all its insight may have taken."""
SPARING = "Waiting, so as not to slow the search."
LEAST_RESULTS = 5
POLL = 0.2


def scope(search: Search) -> str:
    """Not the search's own, which neither waits for these jobs nor cancels them as it ends."""
    return f"insight-{search.pk}"


def latest(search: Search, topic: str, trial: int = -1) -> dict[str, Any]:
    """What is known now. If there is more to know, a worker is asked."""
    insight = refresh(search, topic, trial)
    pending = insight.basis < _basis(search, topic)
    waiting = why_waiting(scope(search)) if pending else ""
    if pending and not _is_queued(insight) and search.status in ACTIVE:
        waiting = SPARING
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


def refresh(search: Search, topic: str, trial: int = -1) -> Insight:
    insight = Insight.objects.get_or_create(search=search, topic=topic, trial=trial)[0]
    is_stale = insight.basis < _basis(search, topic) and not _is_queued(insight)
    if is_stale and _is_affordable(search, insight):
        with transaction.atomic():
            if search.locked() and not _is_queued(insight):
                queue.enqueue("insight", insight.pk, scope(search), search.dataset.owner_id)
    return insight


def _basis(search: Search, topic: str) -> int:
    if topic == "diagnosis":
        return search.tests
    count = search.ranked.count()
    needs_few = topic == "latency" or (topic == "effects" and not search.is_open)
    return count if count >= LEAST_RESULTS or needs_few else 0


def _is_queued(insight: Insight) -> bool:
    return Job.objects.filter(kind="insight", subject=insight.pk).exists()


def _is_affordable(search: Search, insight: Insight) -> bool:
    if search.status not in ACTIVE:
        return True
    spent = search.insights.aggregate(total=Sum("total_seconds"))["total"]
    queued = Job.objects.filter(scope=scope(search)).values("subject")
    coming = [*Insight.objects.filter(pk__in=queued), insight]
    spent += sum(GROWTH * each.seconds or FIRST_SECONDS[each.topic] for each in coming)
    return spent <= ALLOWANCE * search.seconds


class Reflect(Handler):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.search = Search.objects.get(insights=job.subject).locked()
        self.insight = self.search.insights.get(pk=job.subject)
        self.label = f"search={self.search.pk} topic={self.insight.topic}"

    def start(self, device: Device) -> Call:
        insight = self.insight
        insight.started, insight.coming_basis = timezone.now(), _basis(self.search, insight.topic)
        insight.save()
        return Call(insight.topic, self._arguments())

    def succeed(self, content: dict[str, Any]) -> None:
        insight, search = self.insight, self.search
        if insight.topic == "latency":
            content |= insight.content
            insight.coming_basis = len(content)
        elif insight.topic == "effects":
            content["sentences"] = sentences(content, search.dataset.report["metric"])
        elif insight.topic != "diagnosis":
            for each in content.get("points", [content]):
                each["predicted"] = search.predicted(each["predicted"])
        self._store(content, "")

    def fail(self, cause: str) -> None:
        self._store(self.insight.content, cause)

    def _arguments(self) -> dict[str, Any]:
        insight, search, data = self.insight, self.search, self.search.dataset.data
        if insight.topic == "diagnosis":
            return {"data": data, "model": search.stored(search.model)}
        rows = search.ranked.values_list("number", "design", "warmup_score")
        if insight.topic == "latency":
            untimed = {n: design for n, design, _ in rows if str(n) not in insight.content}
            return {"data": data, "designs": untimed}
        results = {n: (design, search.merit(score)) for n, design, score in rows.order_by("number")}
        arguments = {"space": search.space_document, "results": results}
        if insight.topic == "explanation":
            arguments["design"] = search.trials.get(number=insight.trial).design
        return arguments

    def _store(self, content: dict[str, Any], error: str) -> None:
        insight = self.insight
        insight.content, insight.error, insight.basis = content, error, insight.coming_basis
        insight.seconds = (timezone.now() - (insight.started or timezone.now())).total_seconds()
        insight.total_seconds += insight.seconds
        insight.save()
