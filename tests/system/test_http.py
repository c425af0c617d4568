import json
from zipfile import ZipFile

import httpx
import pytest
from websockets.exceptions import InvalidStatus

import models_zoo
from tests.samples import write_tu
from tests.system.server import training_processes, wait_for


def test_loose_files_and_a_split_file_lead_to_a_model(server, tmp_path):
    before = set(server.stored())
    archive = ZipFile(write_tu(tmp_path / "rings.zip", folder=""))
    split = "position,split\n" + "".join(
        f"{n},{'train' if n < 40 else 'test'}\n" for n in range(60)
    )
    files = [("file", (name, archive.read(name))) for name in archive.namelist()]
    posted = server.api.post("/datasets", files=[*files, ("split_file", ("s.csv", split))]).json()
    dataset = server.read(posted["id"])
    assert (dataset["status"], dataset["graphs"], dataset["split"]["test"]) == ("ready", 60, 20)

    search = server.launch(dataset, space="paper-graph", trials=4)
    events, result = server.events(search), server.wait(search)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert server.events(search, after=7) == events[7:]
    assert sum(len(event.get("points", [])) for event in events) == result["epochs"] == 220
    best = max(server.trials(search), key=lambda trial: trial["score"])
    assert (best["design"], best["score"]) == (result["design"], result["validation"])

    (tmp_path / "model.zip").write_bytes(server.api.get(f"/searches/{search}/model").content)
    manifest = models_zoo.load(tmp_path / "model.zip").manifest
    assert (manifest.design, manifest.test) == (result["design"], result["test"])
    assert server.api.delete(f"/searches/{search}").status_code == 204
    assert server.api.delete(f"/datasets/{dataset['id']}").status_code == 204
    assert set(server.stored()) <= before


def test_a_refused_upload_is_kept_and_read_again_with_other_options(server, nodes_file):
    dataset = server.upload(nodes_file, split="given")
    assert "no split of its own" in dataset["error"]
    server.api.patch(f"/datasets/{dataset['id']}", json={"split": "random"}).raise_for_status()
    assert server.read(dataset["id"])["status"] == "ready"


def test_a_diverging_design_fails_and_the_search_goes_on(server, nodes):
    dimensions = {
        "lr": {"ordered": [0.01, 1e12]},
        "layers": {"ordered": [8]},
        "batch_norm": {"choice": [False]},
    }
    search = server.launch(nodes, space={"dimensions": dimensions}, trials=2)
    result = server.wait(search)
    assert (result["status"], result["failed"], result["design"]["lr"]) == ("finished", 1, 0.01)
    assert any("NaN" in (trial["error"] or "") for trial in server.trials(search))


def test_cancelling_ends_the_training_process(server, nodes):
    slow = {"dimensions": {"width": {"ordered": [1024]}, "layers": {"ordered": [8]}}}
    search = server.launch(nodes, space=slow, trials=1)
    with server.socket(search) as socket:
        wait_for(lambda: json.loads(socket.recv(120))["type"] == "epochs")
    before = training_processes(server.process)
    assert server.api.post(f"/searches/{search}/cancel").json()["status"] == "cancelled"
    wait_for(lambda: not all(process.is_running() for process in before), seconds=20)


def test_a_socket_opens_only_for_its_owner_on_our_own_pages(server, nodes):
    search = server.launch(nodes, trials=1)
    other = server.command("create_token", "other").stdout.split()[-1]
    cookie = "falcon_session=" + httpx.get(server.link, trust_env=False).cookies["falcon_session"]
    for headers in (
        {},
        {"Authorization": f"Bearer {other}"},
        {"Cookie": cookie, "Origin": f"http://127.0.0.1:{server.port + 1}"},
    ):
        with pytest.raises(InvalidStatus), server.socket(search, headers=headers):
            pass
    with server.socket(search, headers={"Cookie": cookie, "Origin": server.url}) as socket:
        assert json.loads(socket.recv(60))["seq"] == 1


def test_an_oversized_request_is_refused(server):
    assert server.api.post("/searches", content=bytes(3 * 2**20)).status_code == 413


def test_neither_server_nor_worker_loads_torch(server, nodes):
    for process in (server.process, *server.process.children()):
        assert not any("libtorch" in region.path for region in process.memory_maps())
