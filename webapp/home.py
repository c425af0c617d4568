"""FALCON_HOME, the folder that holds all state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_dir


def prepare_home() -> Path:
    home = Path(os.environ.get("FALCON_HOME") or user_data_dir("falcon-automl"))
    home = home.expanduser().absolute()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # They are private, even where the home itself is not.
        for name in ("state", "files", "tmp", "cache", "scratch"):
            (home / name).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise SystemExit(f"FALCON_HOME must be a folder that you can write to: {error}") from error
    return home


def secret_key(state: Path) -> str:
    path = state / "secret"
    with FileLock(state / "secret.lock"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text()
