"""Several people, and several workers."""

from django.utils import timezone

from models_zoo.datasets.reading import read_dataset
from tests.webapp.test_loop import launch, start, succeed
from webapp.accounts.models import Account
from webapp.accounts.services import user_named
from webapp.datasets.services import adopt
from webapp.jobs.models import Worker
from webapp.jobs.signals import worker_joined
from webapp.jobs.waiting import why_waiting
from webapp.searches import services
from webapp.searches.plan import Plan


def join(count):
    for number in range(Worker.objects.count(), count):
        Worker.objects.create(name=number, slots=1, memory=2**40, seen=timezone.now())
    worker_joined.send(None)


def trainings(most):
    """Starts that many, or as many as can be, with the proposals that they need."""
    started = []
    while len(started) < most and (job := start())[0]:
        succeed(*job) if job[0].kind == "propose" else started.append(job)
    return started


def test_people_take_turns_however_many_searches_they_have(dataset, tmp_path):
    theirs = adopt(user_named("other"), "data", read_dataset(tmp_path / "nodes.npz"))
    for data in (dataset, dataset, dataset, theirs):
        launch(data, 10)
    owners = []
    for _ in range(8):
        ((job, arguments),) = trainings(1)
        owners.append(job.owner)
        succeed(job, arguments, 0.5)
    assert owners[2:] == owners[:-2]
    assert owners[0] != owners[1]


def test_a_quota_caps_a_persons_trials_and_says_so(dataset):
    join(8)
    Account.objects.update(trials=2)
    searches = [launch(dataset, 5) for _ in range(3)]
    running = trainings(8)
    assert len(running) == 2
    assert "quota" in why_waiting(searches[2].scope)
    succeed(*running[0], 0.5)
    assert len(trainings(8)) == 1


def test_a_search_spreads_to_workers_that_join_and_waits_for_no_straggler(dataset):
    join(1)
    services.launch(dataset, Plan("paper-node", trials=30))
    assert len(trainings(99)) == 1
    join(6)
    running = trainings(99)
    assert len(running) == 6  # one is spare
    for _ in range(10):
        succeed(*running.pop(), 0.5)
        running += trainings(99)
        assert len(running) == 6
