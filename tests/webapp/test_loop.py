"""The queue and the search loop, with results dictated in orders that real timing seldom gives."""

from dataclasses import replace
from datetime import timedelta
from operator import methodcaller
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from models_zoo.datasets.reading import read_dataset
from search.proposal import Proposal
from tests.samples import image_files, write_zip
from webapp.datasets.services import adopt
from webapp.jobs import queue
from webapp.jobs.devices import Device
from webapp.jobs.models import Job
from webapp.jobs.workspace import with_paths
from webapp.searches import events, services, spreading, steering, summary, trials
from webapp.searches.models import Run, Search
from webapp.searches.plan import Plan

DEVICE = Device("cpu", 2, 2)


def path_of(file):
    path = Path(default_storage.path(file.name))
    path.parent.mkdir(exist_ok=True)
    return path


def begun(job):
    call = queue.holding(job, methodcaller("start", DEVICE))
    return replace(call, arguments=with_paths(call.arguments, path_of))


def start():
    job = queue.claim(Job.objects.exclude(kind="insight"))
    return job, job and begun(job).arguments


def succeed(job, arguments, score=None):
    result = None
    if job.kind == "propose":
        result = Proposal({"layers": len(arguments["trials"])})
    elif job.kind == "train":
        result = {"score": score, "loss": 0.5, "hits": b"\xff\xf0", "parameters": 1}
        result |= {"sampled": False, "marks": [score], "ending": "complete"}
    elif job.kind == "deliver":
        result = {
            "validation": arguments["validation"],
            "test": 0.5,
            "members": [arguments["best"][0]],
        }
    if "out" in arguments:
        arguments["out"].write_text(str(score))
    queue.finish(job, methodcaller("succeed", result))


def play(search, results, watch=lambda job, arguments: None):
    """Each result is a run's score, or the cause of its failure. Returns the delivered score."""
    results, delivered = iter(results), None
    while (started := start())[0]:
        job, arguments = started
        watch(job, arguments)
        result = next(results) if job.kind == "train" else None
        if job.kind == "deliver":
            delivered = float(arguments["best"][2].read_text())
        if isinstance(result, str):
            queue.finish(job, methodcaller("fail", result))
        else:
            succeed(job, arguments, result)
    search.refresh_from_db()
    return delivered


def expire():
    Job.objects.exclude(lease=None).update(lease=timezone.now() - timedelta(seconds=1))
    queue.requeue_expired()


def launch(dataset, budget, space="paper-node", **plan):
    return services.launch(dataset, Plan(space, trials=budget, concurrency=1, **plan))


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
    steering.cancel(search)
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


def test_concurrency_is_capped_by_slots_budget_and_size(dataset):
    assert [Plan(trials=30).concurrency_for(slots) for slots in (2, 64)] == [2, 5]
    assert spreading.usable_slots(8, 2**40, dataset) == 8
    dataset.report["nodes"] = spreading.LARGE_GRAPH
    assert spreading.usable_slots(8, 2**40, dataset) == 4
    assert spreading.usable_slots(8, 9 * dataset.arrays_size, dataset) == 2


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


def test_a_thrifty_search_resumes_reruns_and_offers_finalists_by_their_means(dataset):
    dataset.report["split"]["valid"] = 100
    dataset.save()
    search, seen = launch(dataset, 11, "default"), {"starts": []}

    def watch(job, arguments):
        if job.kind == "train":
            seen["starts"].append(arguments["start"] and arguments["start"].read_text())
        if job.kind == "deliver":
            seen["others"] = [
                [path.read_text() for *_, path in group] for group in arguments["others"]
            ]

    assert play(search, [0.8, 0.7, *[0.1] * 9, 0.9, 0.6, 0.3, 0.75, 0.2, 0.95], watch) == 0.9
    assert seen["starts"][11:] == ["0.8", "0.7", None, None, None, None]
    assert seen["others"] == [["0.7", "0.75", "0.95"], ["0.3", "0.2"]]
    assert [row["reruns"] for row in trials.rows(search)[:3]] == [[0.3, 0.2], [0.75, 0.95], []]


def test_only_checkpoints_that_could_be_finalists_are_kept(
    dataset, django_capture_on_commit_callbacks
):
    search = launch(dataset, 20, "default")
    with django_capture_on_commit_callbacks(execute=True):
        for step in range(2 * 10):
            succeed(*start(), score=step // 2 % 7)
    assert sorted(path.read_text() for path in path_of(search.stored("")).iterdir()) == list(
        "23456"
    )


def test_a_search_goes_on_without_its_baselines(dataset):
    search = launch(dataset, 1)
    succeed(*start())
    succeed(*start(), score=0.5)
    job, _ = start()
    assert job.kind == "compare"
    queue.finish(job, methodcaller("fail", "The device ran out of memory."))
    assert play(search, [0.6]) == 0.6


@pytest.mark.parametrize(("admitted", "status"), [(0, "failed"), (1, "finished")])
def test_a_search_that_runs_out_of_small_designs_makes_do(dataset, admitted, status):
    search = launch(dataset, 5, max_parameters=1000)
    for _ in range(2 * admitted):
        succeed(*start(), score=0.5)
    queue.finish(start()[0], methodcaller("succeed", None))
    play(search, [0.6])
    assert search.status == status
    assert ("1,000 parameters" in search.error) == (status == "failed")


def test_a_budget_may_be_time_alone(dataset):
    search = launch(dataset, None, time_limit=60)
    for _ in range(2 * 40):
        succeed(*start(), score=0.5)
    Search.objects.update(started=timezone.now() - timedelta(seconds=50))
    assert play(search, [0.5] + [0.6] * 5) == 0.6
    assert search.trials.count() == 41


@pytest.mark.parametrize(
    ("training", "epochs", "sample", "finalists"),
    [(200, None, 64, 2), (2000, None, 250, 2), (50_000, None, 4096, 2), (2000, (2, 5), 4096, 3)],
)
def test_images_are_screened_on_a_sample_unless_warm_ups_are_longer(
    user, tmp_path, training, epochs, sample, finalists
):
    images = read_dataset(write_zip(tmp_path / "shades.zip", image_files()))
    dataset = adopt(user, "shades.zip", images)
    dataset.report["split"]["train"] = training
    dataset.save()
    schedule = services.planned(dataset, Plan(epochs=epochs)).schedule
    courses = schedule.warmup([]), schedule.final(0)
    assert [course.examples for course in courses] == [sample, None]
    assert schedule.finalist_count == finalists
