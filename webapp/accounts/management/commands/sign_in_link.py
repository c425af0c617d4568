from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from webapp import commands
from webapp.accounts import services


class Command(commands.Command):
    help = "Prints a link that signs a user in for the next hour, creating the user where needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", nargs="?", default=services.FIRST_USER)
        parser.add_argument(
            "--origin", default=settings.URL or "http://127.0.0.1:8000", help="the server's address"
        )

    def handle(self, user: str, origin: str, **options: Any) -> None:
        commands.migrate()
        self.stdout.write(services.sign_in_link(services.user_named(user), origin))
