"""Who is at the other end of a websocket."""

from typing import Any
from urllib.parse import urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.middleware import BaseMiddleware

from webapp.accounts.services import token_owner


class SocketUser(BaseMiddleware):
    """Sets scope["user"] to a token's owner, to the browser's user, or to None."""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> Any:
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        # Any site can open a socket with our cookie, also one on another port of this host.
        foreign = "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
        if scheme.lower() == "bearer":
            user = await database_sync_to_async(token_owner)(secret)
        else:
            user = scope["user"] if scope["user"].is_authenticated and not foreign else None
        return await super().__call__(scope | {"user": user}, receive, send)


class Refuse(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()
