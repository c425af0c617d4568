"""Celery on a SQLite file of its own. Losing that file loses nothing."""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings
from filelock import FileLock
from kombu.transport.sqlalchemy import Transport

PATH = settings.STATE / "broker.sqlite3"

Transport.polling_interval = 0.05  # as a transport option, it would be passed to SQLAlchemy

app = Celery("falcon", broker=f"sqla+sqlite:///{PATH}", fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_acks_late=True,  # with no prefetching, a busy worker leaves nudges to idle ones
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_transport_options={"connect_args": {"timeout": 30}, "pool_size": 0},
)


def prepare() -> None:
    """Create the tables and the queue, over which processes that start together would race."""
    with FileLock(settings.STATE / "broker.lock"), app.connection() as connection:
        _execute("PRAGMA journal_mode=WAL")
        connection.default_channel.queue_declare(app.conf.task_default_queue)


def prune() -> None:
    """The transport keeps every message that it has delivered."""
    _execute("DELETE FROM kombu_message WHERE NOT visible")


def _execute(statement: str) -> None:
    with closing(sqlite3.connect(PATH, timeout=30, isolation_level=None)) as database:
        database.execute(statement)
