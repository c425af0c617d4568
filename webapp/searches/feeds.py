"""A web process reads each search's new events once, however many people are watching it."""

import asyncio
import json
import logging
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import islice

from asgiref.sync import sync_to_async
from django.db import Error, connection

from webapp.searches import events
from webapp.searches.wakeups import Alarm

logger = logging.getLogger(__name__)

KEPT = 500
RETRY_SECONDS = 1
Message = tuple[int, str]


class Feed:
    def __init__(self, search_id: int, cursor: int) -> None:
        self.search_id, self.listeners = search_id, 0
        self._cursor, self._latest = cursor, deque[Message](maxlen=KEPT)
        self._news = asyncio.Event()
        self.task = asyncio.create_task(self._follow())

    async def after(self, cursor: int, patience: float) -> list[Message]:
        """Empty if nothing happens for that many seconds."""
        if cursor >= self._cursor:
            with suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    await self._news.wait()
        if (missed := self._cursor - cursor) > len(self._latest):
            return await _read(self.search_id, cursor)
        return list(islice(self._latest, len(self._latest) - missed, None))

    async def _follow(self) -> None:
        async with Alarm(self.search_id) as alarm:
            while True:
                if found := await _read(self.search_id, self._cursor):
                    self._latest += found
                    self._cursor, news, self._news = found[-1][0], self._news, asyncio.Event()
                    news.set()
                if len(found) < events.PAGE:
                    await alarm.wait()


_feeds: dict[int, Feed] = {}


@asynccontextmanager
async def listening(search_id: int, last: int) -> AsyncIterator[Feed]:
    """`last` is the number of an event that the search has had, or zero."""
    feed = _feeds[search_id] = _feeds.get(search_id) or Feed(search_id, last)
    feed.listeners += 1
    try:
        yield feed
    finally:
        feed.listeners -= 1
        if not feed.listeners:
            _feeds.pop(search_id).task.cancel()


async def _read(search_id: int, cursor: int) -> list[Message]:
    """Listeners stay connected while the database is away."""

    def read() -> list[Message]:
        try:
            return [(each["seq"], json.dumps(each)) for each in events.after(search_id, cursor)]
        except Error:
            connection.close()
            raise

    while True:
        try:
            return await sync_to_async(read)()
        except Error as error:
            logger.warning("search=%s: waiting for the database: %s", search_id, error)
            await asyncio.sleep(RETRY_SECONDS)
