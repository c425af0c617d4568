"""The settings that turn one machine's embedded services into a lab's. See docs/server.md."""

import math
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


def number(name: str, default: float = math.inf) -> float:
    try:
        if not (value := float(os.environ.get(name) or default)) >= 0:
            raise ValueError
    except ValueError:
        raise SystemExit(f"{name} must be a number, zero or more.") from None
    return value


def address(name: str, *schemes: str) -> str:
    """The message leaves the value out, as it may hold a password."""
    value = os.environ.get(name, "").strip()
    if value and not value.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise SystemExit(f"{name} must begin with {' or '.join(f'{s}://' for s in schemes)}.")
    return value


def database(url: str, state: Path) -> dict[str, Any]:
    if not url:
        # Writers take their lock at the start and wait in line, so that none is refused halfway.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 30}
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": state / "falcon.sqlite3",
            "OPTIONS": options | {"init_command": "PRAGMA journal_mode=WAL"},
        }
    import dj_database_url

    try:
        parsed: dict[str, Any] = dict(dj_database_url.parse(url, conn_health_checks=True))
    except ValueError as error:
        raise SystemExit(f"DATABASE_URL cannot be read. {error}") from None
    ours = {
        "pool": {"min_size": 1, "max_size": 16, "max_idle": 30, "timeout": 10},
        "connect_timeout": 5,
        # A worker that freezes inside a transaction must not hold its search's lock for ever.
        "options": "-c idle_in_transaction_session_timeout=10s",
    }
    return parsed | {"OPTIONS": ours | parsed.get("OPTIONS", {})}


def storage(place: str, home: Path) -> dict[str, Any]:
    if not place.startswith("s3://"):
        location = Path(place).expanduser().absolute() if place else home / "files"
        options: dict[str, Any] = {"location": location, "allow_overwrite": True}
        return {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": options}
    from boto3.s3.transfer import TransferConfig

    options = {
        "bucket_name": urlsplit(place).netloc,
        "location": urlsplit(place).path.strip("/"),
        # By default a whole file would be held in memory.
        "max_memory_size": 2**23,
        "transfer_config": TransferConfig(max_concurrency=4),
    }
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
