"""A lab's server under load, on PostgreSQL and Redis servers that this starts, all on loopback."""

import asyncio
import json
import shutil
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import numpy as np
import psutil
from websockets.asyncio.client import connect

from search.schedule import training_seed
from tests import lab
from tests.samples import write_npz
from tests.system import odd_worker
from tests.system.server import ENDED, Server, training_processes, wait_for

WORKERS, SEARCHES, VIEWERS, TRIALS = 16, 20, 200, 500
LARGE_BYTES = 2 * 10**9


@contextmanager
def running(*options: str, s3: bool = False) -> Iterator[tuple[Any, Any]]:
    """A server, and a tiny data set that is on its way to being read."""
    with TemporaryDirectory() as home:
        settings = {"FALCON_STORAGE": f"{home}/volume"} | lab.shared().environment(s3)
        server = Server(Path(home), **settings).start(*options)
        try:
            with write_npz(Path(home, "nodes.npz")).open("rb") as file:
                yield server, server.api.post("/datasets", files={"file": file}).json()
        finally:
            server.kill()


def finished(server: Any, search: int) -> dict[str, Any]:
    while (found := server.api.get(f"/searches/{search}").json())["status"] not in ENDED:
        time.sleep(2)
    assert found["status"] == "finished", found["error"]
    return found


def utilisation() -> str:
    """The share of the workers' time, from a search's start to its model, in which they train."""
    with running("--workers=0") as (server, dataset):
        for _ in range(WORKERS):
            server.add_worker(odd_worker.PROGRAM, log=DEVNULL, FALCON_TEST_ODDITY="sleeping")
        server.await_workers(WORKERS)
        wait_for(lambda: psutil.cpu_percent(2) < 40)  # they have loaded torch
        search = server.launch(
            server.read(dataset["id"]), space="default", trials=TRIALS, epochs=[4, 4]
        )
        seconds = finished(server, search)["seconds"]
        runs = [(t["number"], run["stage"]) for t in server.trials(search) for run in t["runs"]]
        seeds = [training_seed(0, n, int(stage.partition("-")[2] or 0)) for n, stage in runs]
        slept = sum(map(odd_worker.length, seeds))
    return f"{slept / WORKERS / seconds:.1%} over {seconds:.0f} s"


async def _watch(server: Any, search: int) -> list[int]:
    url, seen = f"ws://127.0.0.1:{server.port}/ws/searches/{search}/", []
    async with connect(
        url, additional_headers=server.headers, proxy=None, open_timeout=60
    ) as socket:
        async for message in socket:
            seen.append((event := json.loads(message))["seq"])
            if event.get("status") in ENDED:
                break
    return seen


def viewers() -> str:
    """Pages are asked for one after another, five a second, for as long as any search runs."""
    with (
        running() as (server, dataset),
        httpx.Client(base_url=server.url, trust_env=False) as browser,
    ):
        dataset = server.read(dataset["id"])
        searches = [
            server.launch(dataset, space="default", trials=20, seed=n) for n in range(SEARCHES)
        ]
        browser.get(server.link)
        others = ["/", f"/datasets/{dataset['id']}/"]
        paths = cycle(
            [p for n in searches for p in (f"/searches/{n}/", f"/searches/{n}/live/", *others)]
        )

        async def watch_all() -> list[list[int]]:
            return await asyncio.gather(
                *(_watch(server, searches[n % SEARCHES]) for n in range(VIEWERS))
            )

        with ThreadPoolExecutor(1) as pool:
            watching, times = pool.submit(asyncio.run, watch_all()), []
            while not watching.done():
                times.append(
                    browser.get(next(paths), timeout=60).raise_for_status().elapsed.total_seconds()
                )
                time.sleep(0.2)
        wanted = [list(range(1, len(server.events(search)) + 1)) for search in searches]
        whole = sum(seen == wanted[n % SEARCHES] for n, seen in enumerate(watching.result()))
    middle, late = np.quantile(times, (0.5, 0.95))
    return (
        f"{whole} of {VIEWERS} viewers had all their {np.mean(list(map(len, wanted))):.0f} events; "
        f"{len(times)} pages: median {middle:.3f} s, 95% within {late:.3f} s"
    )


def transfer(s3: bool) -> str:
    """The upload then stands in for a model, as nothing else that large can be downloaded."""
    with running(s3=s3) as (server, dataset):
        finished(server, search := server.launch(server.read(dataset["id"]), trials=1))
        with (server.home / "large.npz").open("w+b") as file:
            file.truncate(LARGE_BYTES)
            server.api.post("/datasets", files={"file": file}, timeout=600).raise_for_status()
        names, place = server.stored(), server.settings["FALCON_STORAGE"]
        large, model = (next(n for n in names if part in n) for part in ("/large", "/model-"))
        if s3:
            bucket = lab.shared().s3.bucket(place)
            bucket.upload_file(server.home / "large.npz", f"files/{model}")
        else:
            shutil.copyfile(Path(place, large), Path(place, model))
        with server.api.stream("GET", f"/searches/{search}/model", timeout=600) as response:
            assert sum(map(len, response.iter_bytes())) == LARGE_BYTES
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    return f"{int(status.partition('VmHWM:')[2].split()[0]) * 1024 / 1e6:.0f} MB at the most"


def growth() -> str:
    """Of the one process that trains and proposes, as the most over each hundred trials."""
    with running("--workers=0") as (server, dataset):
        worker = server.add_worker(log=DEVNULL)
        plan = {"space": "default", "trials": TRIALS, "strategy": "random", "epochs": [4, 4]}
        search = server.launch(server.read(dataset["id"]), **plan)
        (process,), peaks = training_processes(worker), [0] * (TRIALS // 100)
        while (done := server.api.get(f"/searches/{search}").json()["trials"]) < TRIALS:
            peaks[done // 100] = max(peaks[done // 100], process.memory_info().rss)
            time.sleep(0.5)
    return ", ".join(f"{peak / 1e6:.0f}" for peak in peaks) + " MB"


def main() -> None:
    parts = {"utilisation": utilisation, "viewers": viewers, "growth": growth}
    parts |= {"volume": lambda: transfer(False), "s3": lambda: transfer(True)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    for name in parser.parse_args().only:
        print(f"{name}: {parts[name]()}", flush=True)


if __name__ == "__main__":
    main()
