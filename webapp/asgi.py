"""The web server's application. Django must be set up first, as `serve` does."""

from channels.auth import AuthMiddlewareStack
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

from webapp.accounts.sockets import Refuse, SocketUser
from webapp.body_limit import BodyLimit
from webapp.searches.consumers import SearchEvents

sockets = URLRouter(
    [
        path("ws/searches/<int:pk>/", SearchEvents.as_asgi()),
        path("ws/shared/<slug:secret>/", SearchEvents.as_asgi()),
        re_path("", Refuse.as_asgi()),
    ]
)
application = ProtocolTypeRouter(
    {
        "http": BodyLimit(get_asgi_application()),
        "websocket": AuthMiddlewareStack(SocketUser(sockets)),
    }
)
