"""Word that a search has new events. It carries nothing, and a lost one costs only a second."""

import asyncio
from contextlib import suppress
from functools import cache
from threading import Thread
from typing import Any, Self

from django.conf import settings

POLL, FALLBACK_POLL, LEAST_GAP = 0.08, 1.0, 0.03


def send(search_id: int) -> None:
    """Without waiting for Redis."""
    if settings.REDIS_URL:
        sending = _layer().group_send(_group(search_id), {"type": "wake"})
        asyncio.run_coroutine_threadsafe(sending, _loop())


class Alarm:
    """Waits for that word. Without Redis there is none, so it waits for a moment."""

    def __init__(self, search_id: int) -> None:
        self._group, self._rung = _group(search_id), asyncio.Event()

    async def __aenter__(self) -> Self:
        self._listener = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *error: object) -> None:
        self._listener.cancel()

    async def wait(self) -> None:
        await asyncio.sleep(LEAST_GAP if settings.REDIS_URL else POLL)
        if settings.REDIS_URL:
            with suppress(TimeoutError):
                async with asyncio.timeout(FALLBACK_POLL):
                    await self._rung.wait()
            self._rung.clear()

    async def _listen(self) -> None:
        while settings.REDIS_URL:
            with suppress(Exception):  # Redis is away; the fallback poll covers for it
                await self._listen_on(await _layer().new_channel())
            await asyncio.sleep(FALLBACK_POLL)

    async def _listen_on(self, channel: str) -> None:
        async def stay_in_group() -> None:  # a flush or a restart of Redis forgets its members
            while True:
                await _layer().group_add(self._group, channel)
                await asyncio.sleep(5 * FALLBACK_POLL)

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(stay_in_group())
            while await _layer().receive(channel):
                self._rung.set()


def _group(search_id: int) -> str:
    return f"search-{search_id}"


def _layer() -> Any:
    from channels.layers import get_channel_layer

    return get_channel_layer("wakeups")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One that lasts, as the layer keeps a connection for each loop."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop
