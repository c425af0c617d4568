"""Celery on Redis or, without one, on a SQLite file of its own. Losing either loses nothing."""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings
from filelock import FileLock

PATH = settings.STATE / "broker.sqlite3"

app = Celery("falcon", broker=settings.REDIS_URL or f"sqla+sqlite:///{PATH}", fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_acks_late=True,  # with no prefetching, a busy worker leaves nudges to idle ones
    task_default_queue="falcon",
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if settings.REDIS_URL:
    # A request that sends a nudge must not wait for a Redis that is down.
    app.conf.broker_transport_options = {"socket_connect_timeout": 1, "socket_timeout": 5}
    app.conf.broker_transport_options |= {"max_retries": 0, "polling_interval": 0.1}
else:
    from kombu.transport.sqlalchemy import Transport

    Transport.polling_interval = 0.05  # as a transport option, it would be passed to SQLAlchemy
    app.conf.broker_transport_options = {"connect_args": {"timeout": 30}, "pool_size": 0}


def prepare() -> None:
    """Create the tables and the queue, over which processes that start together would race."""
    if not settings.REDIS_URL:
        with FileLock(settings.STATE / "broker.lock"), app.connection() as connection:
            _execute("PRAGMA journal_mode=WAL")
            connection.default_channel.queue_declare(app.conf.task_default_queue)


def prune() -> None:
    """The SQL transport keeps every message that it has delivered."""
    if not settings.REDIS_URL:
        _execute("DELETE FROM kombu_message WHERE NOT visible")


def _execute(statement: str) -> None:
    with closing(sqlite3.connect(PATH, timeout=30, isolation_level=None)) as database:
        database.execute(statement)
