"""Who is at the other end of a websocket."""

from functools import partial
from typing import Any
from urllib.parse import urlsplit

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.middleware import BaseMiddleware
from django.conf import settings
from django.contrib.auth.models import User

from webapp.accounts.services import token_owner


class SocketUser(BaseMiddleware):
    """Sets scope["who"] to a function that gives a token's owner, the browser's user, or None."""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> Any:
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        # Any site can open a socket with our cookie, also one on another port of this host.
        origin = headers.get("origin")
        is_ours = origin in (None, settings.URL) or urlsplit(origin).netloc == headers.get("host")
        signed_in = User.objects.filter(pk=scope["user"].pk, is_active=True)
        signed_in = signed_in if is_ours else signed_in.none()
        who = partial(token_owner, secret) if scheme.lower() == "bearer" else signed_in.first
        return await super().__call__(scope | {"who": who}, receive, send)


class Refuse(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()
