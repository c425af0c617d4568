import shutil
from collections.abc import Container
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import models, transaction


class WithFolder(models.Model):
    """A row with files of its own, which may be written before the row is."""

    key = models.UUIDField(default=uuid4, unique=True)

    class Meta:
        abstract = True

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        deleted = super().delete(*args, **options)
        transaction.on_commit(partial(shutil.rmtree, self.folder, ignore_errors=True))
        return deleted

    @property
    def folder(self) -> Path:
        return settings.FILES / self.key.hex

    @property
    def upload_folder(self) -> Path:
        return self.folder / "upload"

    @property
    def upload_path(self) -> Path:
        """The one file that was uploaded, or the folder of several."""
        first, *others = self.upload_folder.iterdir()
        return self.upload_folder if others else first

    @property
    def scope(self) -> str:
        """What the row's jobs have in common."""
        return self.key.hex

    def discard(self, pattern: str, keeping: Container[str] = ()) -> None:
        """Remove files that the row no longer names, once that is safely stored."""
        for path in self.folder.glob(pattern):
            if path.name not in keeping:
                transaction.on_commit(partial(path.unlink, missing_ok=True))
