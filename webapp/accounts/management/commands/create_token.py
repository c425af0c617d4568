from argparse import ArgumentParser
from typing import Any

from webapp import commands
from webapp.accounts import services


class Command(commands.Command):
    help = "Prints a new API token, creating the user where needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")

    def handle(self, user: str, **options: Any) -> None:
        commands.migrate()
        self.stdout.write(services.create_token(services.user_named(user)))
