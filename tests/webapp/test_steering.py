from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from models_zoo.spaces import space_for
from search import SpaceError
from tests.webapp.test_loop import launch, path_of, play, start, succeed
from webapp.errors import Refusal
from webapp.jobs import queue
from webapp.searches import history, services, steering, summary, trials
from webapp.searches.models import Search

SPACE = {"dimensions": {"layers": {"ordered": list(range(30))}}}


@pytest.fixture(autouse=True)
def files_are_really_removed(monkeypatch):
    """A test's transaction never commits, which is when they go."""
    monkeypatch.setattr("webapp.folders._afterwards", lambda action: action())


@pytest.fixture
def thrifty(dataset):
    dataset.report["split"]["valid"] = 100
    dataset.save()
    return launch(dataset, 3, SPACE)


def test_a_pause_keeps_running_work_and_starts_nothing(dataset):
    search = launch(dataset, 3)
    succeed(*start())
    running = start()
    assert steering.pause(search).status == "paused"
    succeed(*running, score=0.7)
    assert start()[0] is None
    assert steering.resume(search).status == "running"
    assert play(search, [0.1, 0.2, 0.3]) == 0.7
    assert summary.result(search)["trials"] == 3
    with pytest.raises(Refusal, match="finished search cannot be paused"):
        steering.pause(search)


def test_a_proposal_that_arrives_in_a_pause_waits_to_be_trained(dataset):
    search = launch(dataset, 1)
    proposing = start()
    steering.pause(search)
    succeed(*proposing)
    assert start()[0] is None
    steering.resume(search)
    assert play(search, [0.4, 0.5]) == 0.5


def test_a_pause_uses_up_no_time_limit(dataset):
    search = launch(dataset, 3, time_limit=60)
    succeed(*start())
    steering.pause(search)
    hour = timedelta(hours=1)
    Search.objects.update(started=F("started") - hour, halted=F("halted") - hour)
    assert steering.resume(search).seconds < 30
    play(search, [0.1, 0.2, 0.3, 0.4])
    assert search.trials.count() == 3


def test_an_extension_goes_on_from_the_kept_weights_and_delivers_anew(thrifty):
    assert play(thrifty, [0.5, 0.6, 0.4, 0.7, 0.3, 0.2]) == 0.7
    first_model = path_of(thrifty.stored(thrifty.model))
    steering.extend(thrifty, 8)
    assert first_model.exists()
    seen = []

    def watch(job, arguments):
        if job.kind == "train" and arguments["start"]:
            seen.append(arguments["start"].read_text())

    assert play(thrifty, [0.1] * 8 + [0.9, 0.3, 0.3], watch) == 0.9
    assert seen == ["0.5"]  # the second finalist, which the first budget had no room for
    assert (thrifty.status, thrifty.tests, thrifty.trials.count()) == ("finished", 2, 11)
    assert not first_model.exists()


def test_a_cancelled_extension_keeps_the_model_and_its_figures(thrifty):
    play(thrifty, [0.5, 0.6, 0.4, 0.7, 0.3, 0.2])
    before = summary.result(thrifty)
    steering.extend(thrifty, 2)
    succeed(*start())
    succeed(*start(), score=0.99)
    search = steering.cancel(thrifty)
    assert path_of(search.stored(search.model)).exists()
    assert all(summary.result(search)[name] == before[name] for name in ("design", "validation"))


def test_an_extension_is_refused_past_the_space_or_without_weights(thrifty):
    play(thrifty, [0.5] * 6)
    with pytest.raises(SpaceError, match="has 30 designs"):
        steering.extend(thrifty, 28)
    path_of(thrifty.stored(thrifty.best.checkpoint)).unlink()
    with pytest.raises(Refusal, match="Clone it"):
        steering.extend(thrifty, 1)
    thrifty.refresh_from_db()
    assert (thrifty.status, thrifty.budget) == ("finished", 3)


def test_a_storage_out_of_reach_is_named_and_hinders_no_cancelling(client, thrifty, monkeypatch):
    def unreachable(*arguments, **options):
        raise RuntimeError("No route to the bucket")

    play(thrifty, [0.5] * 6)
    running = launch(thrifty.dataset, 3, SPACE)
    for method in ("listdir", "size", "save"):
        monkeypatch.setattr(default_storage, method, unreachable)
    monkeypatch.setattr("webapp.folders._afterwards", lambda action: None)
    for refused in (
        client.get(f"/api/searches/{thrifty.pk}/model"),
        client.post(f"/api/searches/{thrifty.pk}/extend", {"trials": 1}, "application/json"),
        client.post("/api/datasets", {"file": SimpleUploadedFile("a.csv", b"smiles,y")}),
    ):
        assert refused.status_code == 409
        assert refused.json()["detail"].endswith("read or written: No route to the bucket.")
    assert client.post(f"/api/searches/{running.pk}/cancel").json()["status"] == "cancelled"


def test_a_design_of_ones_own_comes_on_top_and_is_held_to_the_limits(dataset):
    search, limits = launch(dataset, 2, SPACE, max_parameters=99), []
    proposing = start()
    steering.add_design(search, {"layers": 20})
    with pytest.raises(queue.Revoked):
        succeed(*proposing)
    with pytest.raises(Refusal, match="Trial 0 has that"):
        steering.add_design(search, {"layers": 20.0})
    play(
        search, [0.5] * 9, lambda job, given: job.kind == "train" and limits.append(given["limits"])
    )
    assert [row["reason"]["basis"] for row in trials.rows(search)] == ["user", "chance", "chance"]
    assert [each.get("parameters") for each in limits[:2]] == [99, None]


def test_a_stopped_trial_counts_and_the_search_goes_on(dataset):
    search = launch(dataset, 2)
    succeed(*start())
    running = start()
    steering.stop_trial(search, 0)
    with pytest.raises(queue.Revoked):
        succeed(*running, score=0.9)
    with pytest.raises(Refusal, match="not training"):
        steering.stop_trial(search, 0)
    assert play(search, [0.3, 0.4]) == 0.4
    assert summary.result(search)["trials"] == 2
    assert [row["training"] for row in trials.rows(search)] == ["stopped", "full"]


def test_a_design_trained_alone_gives_one_network_and_is_launched_once(thrifty):
    play(thrifty, [0.5, 0.6, 0.4, 0.7, 0.3, 0.2])
    alone = services.launch_alone(trial := thrifty.trials.get(number=2))
    assert services.launch_alone(trial) == alone
    assert alone.space_document["dimensions"] == {"layers": {"choice": [2]}}
    assert play(alone, [0.4, 0.45]) == 0.45
    assert alone.schedule.finals(history.scores(alone)) == [(0, 0)]


def test_a_clone_has_the_settings_and_may_be_narrowed(client, dataset):
    search = launch(dataset, 8, SPACE, seed=5, max_parameters=10**6)
    play(search, [0.1, 0.1, 0.5, 0.6, 0.7, 0.6, 0.5, 0.1, *[0.2] * 6])
    url = f"/api/searches/{search.pk}/clone"
    same = client.post(url, {"seed": 6}, "application/json").json()
    assert (same["seed"], same["max_parameters"], same["budget"]) == (6, 10**6, 8)
    narrow = client.post(url, {"narrow": True}, "application/json").json()
    assert narrow["space"]["dimensions"] == {"layers": {"ordered": [2, 3, 4, 5, 6]}}
    assert (
        "2, 3, 4, 5, 6"
        in client.get(f"/datasets/{dataset.pk}/search/like/{search.pk}/?narrow").text
    )


def test_a_space_is_saved_reused_exported_and_never_overwritten(client, dataset):
    def save(space):
        body = {"name": "my <space>", "kind": "node", "space": space}
        return client.post("/api/spaces", body, "application/json")

    text = client.get(f"/api/spaces/{save(SPACE).json()['id']}/space.yaml").text
    assert save(text).json()["space"] == SPACE
    assert save(space_for("node", "default").to_dict()).status_code == 409
    body = {"dataset": dataset.pk, "space": "my <space>"}
    launched = client.post("/api/searches", body, "application/json").json()
    assert launched["space"]["dimensions"] == SPACE["dimensions"]


def test_estimates_follow_the_budget_the_time_limit_and_experience(client, dataset):
    def estimate(**plan):
        body = {"dataset": dataset.pk} | plan
        return client.post("/api/searches/estimate", body, "application/json").json()["seconds"]

    assert estimate(trials=300) > (usual := estimate()) > estimate(time_limit=1) == 1
    play(search := launch(dataset, 1), [0.5, 0.5])
    Search.objects.update(started=search.halted - timedelta(seconds=10 * search.estimate))
    assert estimate() == pytest.approx(10 * usual, abs=1)
