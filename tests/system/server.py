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

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]
ENDED = ("finished", "failed", "cancelled")
SMALL_SPACE = {
    "dimensions": {
        "layers": {"ordered": [1, 2, 3]},
        "dropout": {"ordered": [0.0, 0.3]},
        "aggregation": {"choice": ["mean", "max", "sum"]},
    }
}


def command(home, *arguments, **options):
    environment = os.environ | {"FALCON_HOME": str(home)}
    line = [*MANAGE, *map(str, arguments)]
    return subprocess.run(line, env=environment, capture_output=True, text=True, **options)


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Server:
    def __init__(self, home):
        self.home, self.port = home, 0
        self.token = command(home, "create_token", "admin", check=True).stdout.split()[-1]
        self.headers = {"Authorization": f"Bearer {self.token}"}

    def start(self):
        self.process = psutil.Popen(
            [*MANAGE, "serve", f"--port={self.port}"],
            env=os.environ | {"FALCON_HOME": str(self.home)},
            stdout=subprocess.PIPE,
            text=True,
        )
        self.link = next(line.strip() for line in self.process.stdout if "http://" in line)
        self.port = httpx.URL(self.link).port
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = httpx.Client(
            base_url=f"{self.url}/api", headers=self.headers, timeout=60, trust_env=False
        )
        return self

    def kill(self):
        for process in [self.process, *self.process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.communicate()

    def training_processes(self):
        return [
            p
            for p in self.process.children(recursive=True)
            if "--multiprocessing-fork" in p.cmdline()
        ]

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
