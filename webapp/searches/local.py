"""Runs a search's jobs in this process, with no server or broker."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from webapp.jobs.models import Job
from webapp.jobs.slots import Slots
from webapp.searches.models import Search

POLL = 0.02


def run_here(search: Search, slots: Slots, on_tick: Callable[[], None]) -> None:
    jobs = Job.objects.filter(scope=search.scope)
    draining: set[Future[None]] = set()
    with ThreadPoolExecutor(slots.idle) as pool:
        try:
            while draining or jobs.exists():
                if slots.idle and jobs.queued().exists():
                    draining.add(pool.submit(slots.drain, jobs))
                done, draining = wait(draining, POLL, FIRST_COMPLETED)
                for future in done:
                    future.result()
                on_tick()
        finally:
            slots.stopping.set()
    search.refresh_from_db()
