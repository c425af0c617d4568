import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.samples import write_npz
from webapp.searches.models import Search

TINY = {"dimensions": {"layers": {"ordered": [1, 2]}}}


def launch(client, **body):
    return client.post("/api/searches", body, "application/json")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"space": {}}, "empty"),
        ({"space": "mine"}, "no space 'mine'"),
        ({"space": "paper-graph"}, "graph and molecule tasks only"),
        ({"space": TINY}, "has 2 designs"),
        ({"space": {"dimensions": {"layer": {"ordered": [1]}}}}, "Did you mean 'layers'"),
        ({"space": {"dimensions": {"dropout": {"ordered": [2]}}}}, "from 0 to 0.95"),
        ({"strategy": "best"}, "no strategy 'best'"),
        ({"trials": 0}, "at least one"),
        ({"trials": "many"}, "trials"),
        ({"seed": 2**70}, "seed"),
        ({"time_limit": -1}, "time limit"),
        ({"budget": 3}, "budget"),
        ({"name": "a\0b"}, "printable"),
    ],
)
def test_a_bad_launch_is_refused_with_its_cause(client, dataset, body, cause):
    response = launch(client, dataset=dataset.pk, **body)
    assert response.status_code in (400, 422)
    assert cause in response.json()["detail"]
    assert not Search.objects.exists()


def test_a_search_without_a_worker_says_why_it_waits(client, dataset):
    search = launch(client, dataset=dataset.pk).json()
    assert search["status"] == "queued"
    assert "no worker" in search["waiting"]
    assert "no worker" in client.get(f"/searches/{search['id']}/").text
    assert client.get(f"/api/searches/{search['id']}/model").status_code == 409


def test_data_cannot_be_searched_before_it_is_read(client, tmp_path):
    with write_npz(tmp_path / "g.npz").open("rb") as file:
        dataset = client.post("/api/datasets", {"file": file}).json()
    assert dataset["status"] == "reading"
    assert "still being read" in launch(client, dataset=dataset["id"]).json()["detail"]


def test_a_searched_data_set_stays_as_it_is(client, dataset, django_capture_on_commit_callbacks):
    search, url = launch(client, dataset=dataset.pk).json(), f"/api/datasets/{dataset.pk}"
    assert client.patch(url, {"split_seed": 1}, "application/json").status_code == 409
    assert client.delete(url).status_code == 409
    with django_capture_on_commit_callbacks(execute=True):
        assert client.delete(f"/api/searches/{search['id']}").status_code == 204
        assert client.delete(url).status_code == 204
    assert not default_storage.exists(dataset.scope)


def test_too_many_loose_files_are_refused(client, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2
    files = [SimpleUploadedFile(f"{number}.png", b"x") for number in range(3)]
    response = client.post("/api/datasets", {"file": files})
    assert (response.status_code, "archive" in response.json()["detail"]) == (400, True)


def test_a_benchmark_is_named_instead_of_a_file(client):
    assert client.post("/api/datasets", {"benchmark": "cifar10"}).json()["name"] == "CIFAR-10"
    assert "ogbn-arxiv" in client.post("/api/datasets", {"benchmark": "x"}).json()["detail"]
    assert client.post("/api/datasets").status_code == 400
