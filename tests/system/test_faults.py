"""Each fault strikes real processes in the middle of a search that somebody is watching."""

import json
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress
from threading import Thread

import httpx
import pytest
import redis
from websockets.exceptions import WebSocketException

from tests import lab
from tests.system import odd_worker
from tests.system.server import ENDED, Server, end, training_processes, wait_for

pytestmark = pytest.mark.slow
TRIALS = 6
PLAN = {"trials": TRIALS, "strategy": "falcon-lp", "epochs": [100, 5]}


class Viewer(Thread):
    """Reconnects with its cursor, as the page does."""

    def __init__(self, server, search):
        super().__init__(daemon=True)
        self.server, self.search, self.events = server, search, []
        self.start()

    def run(self):
        deadline = time.monotonic() + 300
        while not self.has_ended() and time.monotonic() < deadline:
            with (
                suppress(OSError, WebSocketException),
                self.server.socket(self.search, len(self.events)) as socket,
            ):
                while not self.has_ended():
                    self.events.append(json.loads(socket.recv(120)))
            time.sleep(0.2)

    def has_ended(self):
        return bool(self.events) and self.events[-1].get("status") in ENDED

    def count(self, kind):
        return sum(event["type"] == kind for event in self.events)


@pytest.fixture(scope="module")
def site(tmp_path_factory, nodes_file):
    """A server whose workers come and go."""
    site = Server(tmp_path_factory.mktemp("faults")).start("--workers=0")
    site.add_worker()
    site.nodes = site.upload(nodes_file)
    yield site
    site.kill()


@pytest.fixture
def worker(site):
    """The only one."""
    return site.workers[-1] if site.workers[-1].poll() is None else site.add_worker()


@contextmanager
def midway(site, dataset=None, failed=0, **plan):
    """Yields while a trial is training, and then sees the search through."""
    search = site.launch(dataset or site.nodes, **PLAN | plan)
    viewer = Viewer(site, search)
    wait_for(lambda: viewer.count("trial_started") >= (1 if failed else 2))
    yield viewer
    viewer.join(240)
    result, events = site.wait(search), viewer.events
    assert (result["status"], result["failed"]) == ("finished", failed), result["error"]
    assert result["trials"] == len(trials := site.trials(search)) == result["budget"]
    assert len({json.dumps(trial["design"], sort_keys=True) for trial in trials}) == len(trials)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert events == site.events(search)
    ends = [event for event in events if event["type"] in ("trial_finished", "trial_failed")]
    assert set(Counter((event["trial"], event["stage"]) for event in ends).values()) == {1}
    assert site.api.get(f"/searches/{search}/model").content.startswith(b"PK")


def test_a_killed_training_process(site, worker):
    with midway(site):
        training_processes(worker)[0].kill()


def test_a_killed_worker(site, worker):
    with midway(site):
        worker.kill()
        site.add_worker()


def test_a_killed_web_server(site, worker):
    with midway(site):
        end(site.process)
        site.start("--workers=0")


def test_a_stopped_worker_hands_its_trial_back_at_once(site, worker):
    with midway(site) as viewer:
        worker.terminate()
        worker.wait(60)
        found = site.api.get("/workers").json()
        assert (found["alive"], bool(found["queued"])) == ([], True)
        assert "no worker" in site.api.get(f"/searches/{viewer.search}").json()["waiting"]
        site.add_worker()


@lab.only  # frozen inside a write, a process would hold all of SQLite until it woke
def test_a_frozen_worker_that_wakes_up(site, worker):
    with midway(site, trials=12) as viewer:
        worker.send_signal(signal.SIGSTOP)
        other = site.add_worker()

        def has_been_replaced():
            starts = [event["trial"] for event in viewer.events if event["type"] == "trial_started"]
            return len(starts) > len(set(starts)) or viewer.has_ended()

        wait_for(has_been_replaced)
        worker.send_signal(signal.SIGCONT)
    end(other)
    site.workers.remove(other)


def test_every_task_delivered_many_times(site, worker):
    with midway(site):
        nudges = "from webapp.jobs.queue import nudge; [nudge() for _ in range(50)]"
        site.command("shell", "-c", nudges, check=True)


@lab.only
def test_redis_flushed_and_then_restarted(site, worker):
    with midway(site) as viewer:
        redis.Redis.from_url(site.settings["REDIS_URL"]).flushdb()
        seen = viewer.count("trial_finished")
        wait_for(lambda: viewer.count("trial_finished") > seen)
        lab.shared().redis.stop()
        assert health(site).json()["failing"] == ["redis"]
        lab.shared().redis.start()
    site.wait(site.launch(site.nodes, trials=1))  # which only a nudge can start


@lab.only
def test_postgres_restarted(site, worker):
    with midway(site):
        lab.shared().postgres.stop()
        assert health(site).status_code == 503
        lab.shared().postgres.start()
        wait_for(lambda: health(site).is_success)


def health(site):
    return httpx.get(f"{site.url}/healthz", trust_env=False, timeout=60)


def test_a_trial_that_always_kills_its_process_fails_alone(site, worker, tmp_path):
    end(worker)
    with (tmp_path / "log").open("w") as log:
        odd = site.add_worker(odd_worker.PROGRAM, log=log, FALCON_TEST_ODDITY="deadly")
    space = {"dimensions": {"layers": {"ordered": [2, 3]}}}
    with midway(site, failed=1, space=space, trials=2, epochs=[5, 5]) as viewer:
        pass
    end(odd)
    failed = next(trial for trial in site.trials(viewer.search) if trial["error"])
    assert "killed" in failed["error"]
    assert f"search={viewer.search} trial={failed['number']} " in (tmp_path / "log").read_text()


@pytest.mark.embedded
def test_a_full_gpu_makes_the_search_wait_and_say_so(site, worker, tmp_path):
    end(worker)
    crowd = tmp_path / "crowd"
    odd = site.add_worker(odd_worker.PROGRAM, FALCON_TEST_ODDITY="crowded", FALCON_TEST_CROWD=crowd)
    with midway(site, trials=4) as viewer:
        crowd.touch()
        site.wait(viewer.search, lambda found: "GPU's memory" in (found["waiting"] or ""))
        crowd.unlink()
    end(odd)


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    line = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", disk]
    if subprocess.run(line, capture_output=True).returncode:
        pytest.skip("a small disk cannot be mounted without root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_pauses_the_search_until_there_is_room(small_disk, tmp_path, nodes_file):
    site = Server(tmp_path / "home", FALCON_STORAGE=str(small_disk)).start()
    try:
        with midway(site, site.upload(nodes_file), trials=10) as viewer:
            with suppress(OSError), (small_disk / "filler").open("ab", buffering=0) as filler:
                for _ in range(10_000):
                    filler.write(bytes(4096))
            paused = site.wait(viewer.search, lambda found: found["status"] != "running")
            assert (paused["status"], "No space left" in paused["error"]) == ("paused", True)
            refused = site.api.post("/datasets", files={"file": ("big.npz", bytes(2**22))})
            assert "No space left" in refused.json()["detail"]
            (small_disk / "filler").unlink()
            wait_for(lambda: not site.api.get("/workers").json()["alive"][0]["busy"])
            site.api.post(f"/searches/{viewer.search}/resume").raise_for_status()
    finally:
        site.kill()
