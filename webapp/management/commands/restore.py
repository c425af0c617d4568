from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from webapp import backups, commands


class Command(commands.Command):
    help = "Fills a server that has no data from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        backups.restore(file)
        self.stdout.write(f"Restored {file}.")
