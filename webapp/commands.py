"""What the commands have in common."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from tqdm import tqdm

from models_zoo.datasets import progress
from webapp.errors import USER_ERRORS, Refusal

MIGRATION_LOCK = 0xFA1C0


class Command(BaseCommand):
    """Ends on bad input with one message and no traceback."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (*USER_ERRORS, OSError) as error:
            raise CommandError(error) from error
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None


@contextmanager
def progress_bar() -> Iterator[None]:
    """Of reading and predicting, if that takes a while and a person is watching."""
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1, bar_format=layout, delay=1, leave=False, disable=None, miniters=0) as bar:

        def show(stage: str, share: float | None) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update((share or 0) - bar.n)

        with progress.listening(show):
            yield


def migrate() -> None:
    """Several processes may start at once."""
    with FileLock(settings.STATE / "migrate.lock"), _alone_on_postgres():
        executor = MigrationExecutor(connection)
        loader = executor.loader
        if any(each not in loader.graph.nodes for each in loader.applied_migrations):
            raise Refusal(
                "A later version of FALCON AutoML has used this database. Upgrade this one."
            )
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _alone_on_postgres() -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        return
    # On a connection of its own, whose end frees the lock. The pool would also hide why it fails.
    database: Any = connection.Database  # type: ignore[attr-defined]
    with connection.wrap_database_errors:
        own = database.connect(**connection.get_connection_params(), autocommit=True)
    with own:
        own.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        yield


def log_work() -> None:
    """A line for each job, with its search and trial."""
    logging.getLogger("webapp").setLevel(logging.INFO)


def check_output(out: Path, inputs: list[Path]) -> None:
    """Before the work, not after it."""
    if out.is_dir():
        raise Refusal(f"--out must name a file, but {out} is a folder.")
    if not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise Refusal(f"Cannot write {out}: {out.parent} is not a folder that you can write to.")
    if out.resolve() in [path.resolve() for path in inputs]:
        raise Refusal(f"--out would replace the input {out}. Choose another name.")
