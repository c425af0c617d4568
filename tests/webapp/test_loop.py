"""The queue and the search loop, with results dictated in orders that real timing seldom gives."""

from datetime import timedelta
from operator import methodcaller

import pytest
from django.utils import timezone

from webapp.jobs import queue
from webapp.jobs.devices import Device
from webapp.jobs.models import Job
from webapp.searches import events, services, summary
from webapp.searches.models import Run, Search
from webapp.searches.services import Plan


def start():
    job = queue.claim(Job.objects.all())
    return job, job and queue.holding(job, methodcaller("start", Device("cpu", 2, 2))).arguments


def succeed(job, arguments, score=None):
    if job.kind == "propose":
        result = {"layers": len(arguments["trials"])}
    else:
        arguments["out"].write_text(str(score))
        result = (
            {"score": score, "loss": 0.5, "hits": b"\xff\xf0", "parameters": 1, "sampled": False}
            if job.kind == "train"
            else 0.5
        )
    queue.finish(job, methodcaller("succeed", result))


def play(search, results):
    """Each result is a run's score, or the cause of its failure. Returns the delivered score."""
    results, delivered = iter(results), None
    while (started := start())[0]:
        job, arguments = started
        result = next(results) if job.kind == "train" else None
        if job.kind == "deliver":
            delivered = float(arguments["checkpoint"].read_text())
        if isinstance(result, str):
            queue.finish(job, methodcaller("fail", result))
        else:
            succeed(job, arguments, result)
    search.refresh_from_db()
    return delivered


def expire():
    Job.objects.exclude(lease=None).update(lease=timezone.now() - timedelta(seconds=1))
    queue.requeue_expired()


def launch(dataset, trials, **plan):
    return services.launch(dataset, Plan(trials=trials, concurrency=1, **plan))


@pytest.mark.parametrize(("full", "best"), [(0.9, 0.9), (0.1, 0.8), ("NaN", 0.8)])
def test_the_delivered_weights_are_those_of_the_best_score(dataset, full, best):
    search = launch(dataset, 4)
    assert play(search, [0.3, 0.8, "NaN", 0.8, full]) == best
    assert search.status == "finished"
    expected = {"validation": best, "design": {"layers": 1}, "trials": 4, "failed": 1}
    assert summary.result(search).items() >= expected.items()
    assert [e["seq"] for e in events.after(search.pk, 0)] == [*range(1, search.events.count() + 1)]


def test_a_search_whose_trials_all_fail_alike_stops_early(dataset):
    search = launch(dataset, 30)
    play(search, ["The loss turned NaN."] * 30)
    assert (search.status, search.trials.count()) == ("failed", 7)
    assert "The loss turned NaN." in search.error


def test_a_worker_thought_dead_changes_nothing(dataset):
    search = launch(dataset, 1)
    succeed(*start())
    lost = start()
    expire()
    again = start()
    assert again[1] | {"out": None} == lost[1] | {"out": None}
    with pytest.raises(queue.Revoked):
        succeed(*lost, score=0.99)
    succeed(*again, score=0.4)
    assert play(search, [0.2]) == 0.4
    assert search.trials.count() == 1


def test_a_trial_that_is_lost_every_time_fails_and_the_search_goes_on(dataset):
    search = launch(dataset, 2)
    succeed(*start())
    for _ in range(queue.MAX_LOSSES):
        assert start()[0].kind == "train"
        expire()
    assert play(search, [0.6, 0.7]) == 0.7
    assert "stopped answering" in search.trials.get(number=0).error


def test_cancelling_revokes_running_work(dataset):
    search = launch(dataset, 3)
    succeed(*start())
    running = start()
    services.cancel(search)
    with pytest.raises(queue.Revoked):
        succeed(*running, score=0.5)
    assert not Job.objects.exists()
    assert search.trials.get().status == "cancelled"


def test_past_its_time_limit_a_search_delivers_what_it_has(dataset):
    search = launch(dataset, 30, time_limit=60)
    succeed(*start())
    Search.objects.update(started=timezone.now() - timedelta(seconds=61))
    assert play(search, ["NaN", 0.6]) == 0.6
    assert (search.status, Run.objects.count()) == ("finished", 2)


def test_finalists_keep_to_the_concurrency(dataset):
    search = launch(dataset, 11)
    for _ in range(2 * 11):
        succeed(*start(), score=0.5)
    assert Job.objects.count() == 1
    assert play(search, [0.6, 0.7]) == 0.7


def test_concurrency_is_capped_by_slots_budget_and_size(dataset, monkeypatch):
    assert [Plan(trials=30).concurrency_for(slots) for slots in (2, 64)] == [2, 5]
    assert services.usable_slots(8, dataset) == 8
    dataset.report["nodes"] = services.LARGE_GRAPH
    assert services.usable_slots(8, dataset) == 4
    monkeypatch.setattr(services, "main_memory", lambda: 9 * dataset.arrays_path.stat().st_size)
    assert services.usable_slots(8, dataset) == 2


def test_training_time_counts_overlapping_runs_once(dataset):
    search, now = launch(dataset, 2), timezone.now()
    play(search, [0.1, 0.2, 0.3])
    for run, span in zip(Run.objects.all(), [(0, 4), (1, 3), (6, 7)], strict=True):
        run.started, run.reported = (now + timedelta(seconds=second) for second in span)
        run.save()
    assert summary.result(search)["training_seconds"] == 5


def test_of_equal_scores_the_lower_loss_wins(dataset):
    search = launch(dataset, 3)
    play(search, [0.8, 0.8, 0.8, 0.1])
    search.trials.filter(number=1).update(loss=0.4)
    assert search.best.number == 1


def test_an_error_is_best_when_lowest(dataset):
    dataset.report["metric"] = "rmse"
    dataset.save()
    search = launch(dataset, 3)
    assert play(search, [0.8, 0.3, 0.5, 0.4]) == 0.3
    assert search.trials.get(runs__full=True) == search.best
