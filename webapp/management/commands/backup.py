from argparse import ArgumentParser
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from webapp import backups, commands


class Command(commands.Command):
    help = "Writes all users, data sets, searches and models to one file. The server may run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        commands.migrate()
        # An earlier backup stays until this one is whole. Only its owner can read either.
        with NamedTemporaryFile(dir=file.parent, prefix=f".{file.name}.", delete=False) as stream:
            part = Path(stream.name)
        try:
            backups.write(part)
            part.replace(file)
        finally:
            part.unlink(missing_ok=True)
        self.stdout.write(f"Wrote {file}.")
