"""Whose job comes next. People take turns, however many searches each has launched."""

from collections import Counter

from django.db.models import Count, Min
from django.db.models.functions import Now

from webapp.accounts.models import Account
from webapp.jobs.models import Job, JobQuerySet

TRAINING = ("train", "supernet")


def next_job(jobs: JobQuerySet) -> Job | None:
    """Urgent ones first; then of whoever has the fewest running, or has waited longest."""
    offered = jobs.queued().exclude(kind__in=TRAINING, owner__in=at_quota())
    firsts = list(offered.values_list("urgent", "owner").annotate(Min("pk")))
    if len(firsts) > 1:
        running = Counter(Job.objects.running().values_list("owner", flat=True))
        waiting = Account.objects.filter(pk__in=[owner for _, owner, _ in firsts])
        turns = {
            pk: n for n, pk in enumerate(waiting.order_by("served").values_list("pk", flat=True))
        }
        firsts.sort(key=lambda first: (-first[0], running[first[1]], turns.get(first[1], -1)))
    # If it has gone meanwhile, so may others have.
    return (Job.objects.filter(pk=firsts[0][2]).first() or next_job(jobs)) if firsts else None


def take(job: Job) -> bool:
    """Whether its owner may have it run. The update locks their account, so two workers agree."""
    if job.urgent or job.owner is None:
        return True
    Account.objects.filter(pk=job.owner).update(served=Now())
    return job.kind not in TRAINING or job.owner not in at_quota()


def at_quota() -> list[int]:
    trainings = Job.objects.running().filter(kind__in=TRAINING).exclude(owner=None)
    counts = dict(trainings.values_list("owner").annotate(Count("pk")))
    accounts = Account.objects.filter(pk__in=list(counts))
    return [each.pk for each in accounts if counts[each.pk] >= each.trial_quota]
