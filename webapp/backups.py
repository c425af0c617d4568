"""All that users have stored, as one tar file that any database and storage can take back.

It holds manifest.json, each table as JSON lines under rows/, and the stored files under files/.
The manifest names the migrations that the rows follow, so a later version can still restore them.
"""

import json
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core import serializers
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from webapp import commands, storage
from webapp.accounts.services import FIRST_USER
from webapp.datasets.models import Dataset
from webapp.errors import Refusal
from webapp.folders import WithFolder
from webapp.searches import checkpoints
from webapp.searches.models import OPEN, SavedSpace, Search

FLEETING = {"jobs.worker", "accounts.signinattempt"}
TRIES, BATCH = 5, 200


class Overtaken(Exception):
    """A running search replaced a checkpoint before it was copied."""


def write(path: Path) -> None:
    """While the server runs, if need be."""
    for _ in range(TRIES):
        with suppress(Overtaken), tarfile.open(path, "w") as archive:
            return _write(archive)
    raise Refusal("The running searches change too quickly to be copied. Pause them first.")


def restore(path: Path) -> None:
    try:
        with tarfile.open(path, "r:") as archive:
            archive.getmember("end")
            leaves = json.load(_opened(archive, "manifest.json"))["migrations"]
            return _restore(archive, [(app, name) for app, name in leaves])
    except (tarfile.TarError, KeyError) as error:
        raise Refusal(f"{path} is no whole backup.") from error


def _write(archive: tarfile.TarFile) -> None:
    leaves = MigrationExecutor(connection).loader.graph.leaf_nodes()
    _add(archive, "manifest.json", BytesIO(json.dumps({"migrations": leaves}).encode()))
    with _one_moment():
        running = list(Search.objects.filter(status__in=OPEN))
        for search in running:  # at once, as their files come and go
            needed = {search.stored(name).name for name in checkpoints.names(search)}
            if not needed <= _add_folder(archive, search.scope):
                raise Overtaken
        for model in filter(_is_kept, apps.get_models()):
            with TemporaryFile("w+", dir=settings.FILE_UPLOAD_TEMP_DIR, encoding="utf-8") as rows:
                fields = [field.name for field in model._meta.concrete_fields]
                found = model._default_manager.order_by("pk").iterator(BATCH)
                serializers.serialize("jsonl", found, stream=rows, fields=fields)
                rows.flush()
                _add(archive, f"rows/{model._meta.label_lower}", rows.buffer)
        owners = WithFolder.__subclasses__()
        keys = [
            key for each in owners for key in each._default_manager.values_list("key", flat=True)
        ]
    for scope in {key.hex for key in keys} - {search.scope for search in running}:
        _add_folder(archive, scope)
    _add(archive, "end", BytesIO())


@contextmanager
def _one_moment() -> Iterator[None]:
    """All reads see the same moment. On SQLite, writers wait meanwhile."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            _take_time()
        yield


def _take_time() -> None:
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL idle_in_transaction_session_timeout = 0")


def _is_kept(model: type[Model]) -> bool:
    label = model._meta.label_lower
    return label == "auth.user" or (
        model.__module__.startswith("webapp.") and label not in FLEETING
    )


def _add_folder(archive: tarfile.TarFile, scope: str) -> set[str]:
    added = set()
    for name in storage.names_in(scope):
        with suppress(FileNotFoundError), default_storage.open(name) as file:
            _add(archive, f"files/{name}", file)
            added.add(name)
    return added


def _add(archive: tarfile.TarFile, name: str, stream: Any) -> None:
    member = tarfile.TarInfo(name)
    stream.seek(0, 2)
    member.size, member.mode = stream.tell(), 0o600
    stream.seek(0)
    archive.addfile(member, stream)


def _restore(archive: tarfile.TarFile, leaves: list[tuple[str, str]]) -> None:
    commands.migrate()
    others = User.objects.exclude(username=FIRST_USER)
    if any(rows.exists() for rows in (others, Dataset.objects.all(), SavedSpace.objects.all())):
        raise Refusal("This server has data already. Restore into an empty database.")
    executor = MigrationExecutor(connection)
    if not all(leaf in executor.loader.graph.nodes for leaf in leaves):
        raise Refusal("The backup is from a later version. Upgrade FALCON AutoML first.")
    members = [member for member in archive if member.isfile()]
    for member in members:
        if member.name.startswith("files/"):
            storage.put(File(_opened(archive, member)), member.name.removeprefix("files/"))
    executor.migrate(leaves)
    then = executor.loader.project_state(leaves).apps
    tables = [m.name for m in members if m.name.startswith("rows/")]
    models = [then.get_model(name.removeprefix("rows/")) for name in tables]
    with transaction.atomic():
        _take_time()
        then.get_model("auth.User").objects.all().delete()  # the one that `serve` makes
        for name, model in zip(tables, models, strict=True):
            _load(model, _opened(archive, name))
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            connection.cursor().execute(statement)
    commands.migrate()


def _load(model: Any, lines: IO[bytes]) -> None:
    """Django's own loader knows only today's models."""
    fields = {field.name: field for field in model._meta.concrete_fields}
    for field in fields.values():
        field.auto_now_add = False

    def row(record: dict[str, Any]) -> Model:
        pairs = [(fields[name], value) for name, value in record["fields"].items()]
        values = {field.attname: field.to_python(value) for field, value in pairs}
        return model(pk=record["pk"], **values)

    while batch := list(islice(lines, BATCH)):
        model.objects.bulk_create(row(json.loads(line)) for line in batch)


def _opened(archive: tarfile.TarFile, member: str | tarfile.TarInfo) -> IO[bytes]:
    if not (stream := archive.extractfile(member)):
        raise KeyError(member)
    return stream
