"""The product as a user runs it: real processes on a home of their own."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from websockets.sync.client import connect

from tests import lab

ROOT = Path(__file__).parents[2]
MANAGE = [sys.executable, str(ROOT / "manage.py")]
SERVICES = ("DATABASE_URL", "REDIS_URL", "FALCON_STORAGE", "FALCON_URL")
ENDED = ("finished", "failed", "cancelled")
SMALL_SPACE = {
    "dimensions": {
        "layers": {"ordered": [1, 2, 3]},
        "dropout": {"ordered": [0.0, 0.3]},
        "aggregation": {"choice": ["mean", "max", "sum"]},
    }
}


def environment(home, **settings):
    """The embedded defaults, but for those settings."""
    own = {name: value for name, value in os.environ.items() if name not in SERVICES}
    own = {name: value for name, value in own.items() if not name.startswith("DJANGO_")}
    return own | {"FALCON_HOME": str(home)} | settings


def command(home, *arguments, settings=None, program=MANAGE, **options):
    line, env = [*program, *map(str, arguments)], environment(home, **settings or {})
    return subprocess.run(line, env=env, capture_output=True, text=True, **options)


def end(process):
    """With all that it has started."""
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


def training_processes(parent):
    return [p for p in parent.children(recursive=True) if "--multiprocessing-fork" in p.cmdline()]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Server:
    """Under `make test-lab`, on PostgreSQL, Redis and S3, each with a share of its own."""

    def __init__(self, home, program=MANAGE, **settings):
        self.home, self.program, self.port, self.workers = home, program, 0, []
        self.settings = (lab.shared().environment() if lab.IS_WANTED else {}) | settings
        self.token = self.command("create_token", "admin", check=True).stdout.split()[-1]
        self.headers = {"Authorization": f"Bearer {self.token}"}

    def command(self, *arguments, **options):
        return command(
            self.home, *arguments, settings=self.settings, program=self.program, **options
        )

    def start(self, *options, line=None):
        self.process = psutil.Popen(
            line or [*self.program, "serve", f"--port={self.port}", *options],
            env=environment(self.home, **self.settings),
            cwd=self.home,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.link = next(line.strip() for line in self.process.stdout if "://" in line)
        self.port = self.port or httpx.URL(self.link).port
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = httpx.Client(
            base_url=f"{self.url}/api", headers=self.headers, timeout=60, trust_env=False
        )
        return self

    def add_worker(self, program=MANAGE, cores=1, log=None, **settings):
        """In a lab, as if on another machine."""
        is_apart = "DATABASE_URL" in self.settings and "FALCON_STORAGE" in self.settings
        home = self.home / f"machine-{len(self.workers)}" if is_apart else self.home
        env = environment(home, **self.settings, **settings, LOKY_MAX_CPU_COUNT=str(cores))
        self.workers.append(psutil.Popen([*program, "worker"], env=env, cwd=ROOT, stderr=log))
        return self.workers[-1]

    def await_workers(self, count):
        wait_for(lambda: len(self.api.get("/workers").json()["alive"]) == count)

    def kill(self):
        for process in (self.process, *self.workers):
            end(process)
        self.process.stdout.close()

    def stored(self):
        """The names of all its files."""
        if (place := self.settings.get("FALCON_STORAGE", "")).startswith("s3:"):
            return lab.shared().s3.names(place)
        folder = Path(place or self.home / "files")
        return [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]

    def upload(self, path, **options):
        with path.open("rb") as file:
            return self.read(
                self.api.post("/datasets", files={"file": file}, data=options).json()["id"]
            )

    def read(self, dataset):
        return self._until(f"/datasets/{dataset}", lambda found: found["status"] != "reading")

    def launch(self, dataset, **plan):
        body = {"dataset": dataset["id"], "space": SMALL_SPACE, "trials": 6} | plan
        return self.api.post("/searches", json=body).raise_for_status().json()["id"]

    def wait(self, search, condition=lambda found: found["status"] in ENDED):
        return self._until(f"/searches/{search}", condition)

    def trials(self, search):
        return self.api.get(f"/searches/{search}/trials").json()["items"]

    def socket(self, search, after=0, headers=None):
        url = f"ws://127.0.0.1:{self.port}/ws/searches/{search}/?after={after}"
        return connect(
            url, additional_headers=self.headers if headers is None else headers, proxy=None
        )

    def events(self, search, after=0):
        with self.socket(search, after) as socket:
            events = [json.loads(socket.recv(120))]
            while events[-1].get("status") not in ENDED:
                events.append(json.loads(socket.recv(120)))
        return events

    def _until(self, path, condition):
        return wait_for(lambda: condition(found := self.api.get(path).json()) and found)
