import psutil
import pytest

from tests.system.server import Server, training_processes, wait_for

PLAN = {"trials": 12, "seed": 5, "past": False, "epochs": [48, 100]}


def outcome(server, search):
    result = server.wait(search)
    fields = ("status", "validation", "test", "design", "trials", "epochs", "members")
    trials = [(t["design"], t["score"], t["reruns"]) for t in server.trials(search)]
    return [result[field] for field in fields], trials


@pytest.fixture(scope="module")
def undisturbed(server, nodes):
    return outcome(server, server.launch(nodes, **PLAN))


@pytest.fixture
def own_server(tmp_path):
    server = Server(tmp_path / "home").start()
    yield server
    server.kill()


def test_a_search_repeats_exactly_across_a_kill_of_everything(own_server, nodes_file, undisturbed):
    search = own_server.launch(own_server.upload(nodes_file), **PLAN)
    assert own_server.wait(search, lambda found: found["trials"] >= 4)["status"] == "running"
    own_server.kill()
    own_server.start()
    meanwhile = own_server.launch(own_server.upload(nodes_file), **PLAN)
    assert outcome(own_server, meanwhile) == undisturbed
    assert outcome(own_server, search) == undisturbed
    events = own_server.events(search)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))


def test_a_search_repeats_exactly_across_a_kill_of_its_training(server, nodes, undisturbed):
    search = server.launch(nodes, **PLAN)
    server.wait(search, lambda found: found["trials"] >= 2)
    for process in training_processes(server.process):
        process.kill()
    assert outcome(server, search) == undisturbed


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_nothing_outlives_the_server(own_server, nodes_file, ending):
    own_server.upload(nodes_file)
    family = own_server.process.children(recursive=True)
    getattr(own_server.process, ending)()
    own_server.process.wait(60)

    def ended(process):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE

    assert len(family) >= 2
    wait_for(lambda: all(map(ended, family)), seconds=60)
