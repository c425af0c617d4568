import signal
import socket
import sys
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

import uvicorn
from django.conf import settings

from webapp import commands
from webapp.accounts import services as accounts
from webapp.errors import Refusal
from webapp.jobs import broker
from webapp.jobs.supervisor import local_workers

EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(commands.Command):
    help = "Runs the web server and local workers, and prints a sign-in link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, help="default: one a GPU, or one on the CPU")

    def handle(self, host: str, port: int, workers: int | None, **options: Any) -> None:
        if workers is not None and workers < 0:
            raise Refusal("--workers must be 0 or more.")
        listener = _listen(host, port)
        name = "localhost" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append("*" if host in EVERY_ADDRESS and not settings.URL else name)
        commands.migrate()
        broker.prepare()
        config = uvicorn.Config(
            "webapp.asgi:application",
            lifespan="off",
            log_config=None,
            access_log=False,  # it would record sign-in links
            ws_per_message_deflate=False,  # it would compress each event again for each listener
            timeout_graceful_shutdown=3,
        )
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the workers are waited for
        with local_workers(workers), suppress(KeyboardInterrupt):
            origin = settings.URL or f"http://{name}:{listener.getsockname()[1]}"
            link = accounts.sign_in_link(accounts.user_named(accounts.FIRST_USER), origin)
            self.stdout.write(
                f"FALCON AutoML is running. Sign in within an hour at\n\n  {link}\n\n"
            )
            self.stdout.flush()
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise Refusal(f"Cannot listen on {host}, port {port}: {error}. Try --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
