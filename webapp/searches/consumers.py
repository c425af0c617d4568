import asyncio
from typing import Any
from urllib.parse import parse_qs

from asgiref.sync import sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.db import DatabaseError

from webapp.searches import events
from webapp.searches.models import Search

BUSY_POLL, QUIET_POLL = 0.08, 0.2
QUIET_AFTER = 1000
"""Polls without news."""


class SearchEvents(AsyncJsonWebsocketConsumer):
    """Replays a search's events from the listener's cursor, and then follows them."""

    following: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        scope: Any = self.scope
        user, pk = scope["user"], scope["url_route"]["kwargs"]["pk"]
        cursor = parse_qs(scope["query_string"].decode("latin-1")).get("after", ["0"])[0]
        allowed = user and await Search.objects.owned_by(user).filter(pk=pk).aexists()
        if not allowed or not cursor.isdecimal() or len(cursor) > 18:
            return await self.close()
        await self.accept()
        self.following = asyncio.create_task(self._follow(pk, int(cursor)))
        return None

    async def receive(self, *args: Any, **frames: Any) -> None:
        """Listeners have nothing to say."""

    async def disconnect(self, code: int) -> None:
        if self.following:
            self.following.cancel()

    async def _follow(self, pk: int, cursor: int) -> None:
        quiet = 0
        try:
            while True:
                quiet += 1
                for event in await sync_to_async(events.after)(pk, cursor):
                    await self.send_json(event)
                    cursor, quiet = event["seq"], 0
                if quiet:
                    await asyncio.sleep(BUSY_POLL if quiet < QUIET_AFTER else QUIET_POLL)
        except DatabaseError:
            await self.close(1011)  # the listener reconnects with its cursor
        except (OSError, RuntimeError):
            pass  # the listener left in the middle of a send
