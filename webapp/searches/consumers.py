import asyncio
import time
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import Error

from webapp.searches import events, feeds
from webapp.searches.models import Search

RECHECK_SECONDS = 10
"""How long a listener may go on after its token or link is revoked."""


class SearchEvents(AsyncWebsocketConsumer):
    """Replays a search's events from the listener's cursor, and then follows them."""

    following: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        scope: Any = self.scope
        cursor = parse_qs(scope["query_string"].decode("latin-1")).get("after", ["0"])[0]
        if not cursor.isdecimal() or len(cursor) > 18 or not (search := await self._search()):
            return await self.close()
        last = await database_sync_to_async(events.last)(search)
        await self.accept()
        self.following = asyncio.create_task(self._follow(search.pk, last, int(cursor)))
        return None

    async def receive(self, *args: Any, **frames: Any) -> None:
        """Listeners have nothing to say."""

    async def disconnect(self, code: int) -> None:
        if self.following:
            self.following.cancel()

    @database_sync_to_async
    def _search(self) -> Search | None:
        """If the listener may see it."""
        scope: Any = self.scope
        named, searches = scope["url_route"]["kwargs"], Search.objects.only("pk")
        if "secret" in named:
            return searches.shared_by(named["secret"]).first()
        user = scope["who"]()
        return user and searches.filter(pk=named["pk"], dataset__owner=user).first()

    async def _follow(self, pk: int, last: int, cursor: int) -> None:
        checked = time.monotonic()
        with suppress(OSError, RuntimeError):  # the listener left in the middle of a send
            async with feeds.listening(pk, last) as feed:
                while True:
                    messages = await feed.after(cursor, RECHECK_SECONDS)
                    if time.monotonic() - checked >= RECHECK_SECONDS:
                        checked = time.monotonic()
                        if await self._is_barred():
                            return await self.close()
                    for seq, text in messages:
                        await self.send(text)
                        cursor = seq

    async def _is_barred(self) -> bool:
        try:
            return not await self._search()
        except Error:
            return False
