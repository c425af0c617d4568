from collections.abc import Callable, Container
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar, Self
from uuid import uuid4

from django.core.files.storage import default_storage
from django.db import models, transaction

from webapp import storage
from webapp.storage import Fresh, Stored, Uploaded


class WithFolder(models.Model):
    """A row with stored files of its own, which may be written before the row is."""

    owner_lookup: ClassVar[str]
    key = models.UUIDField(default=uuid4, unique=True)
    size = models.BigIntegerField(default=0)
    """Of its files, in bytes, as last measured."""

    class Meta:
        abstract = True

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        deleted = super().delete(*args, **options)
        _afterwards(partial(storage.remove_folder, self.scope))
        return deleted

    def locked(self) -> Self:
        """Afresh. Whoever changes a row and its jobs takes the row's lock first."""
        return type(self)._default_manager.select_for_update().get(pk=self.pk)

    @property
    def scope(self) -> str:
        """The name of its folder, and what its jobs have in common."""
        return self.key.hex

    @property
    def upload(self) -> Uploaded:
        return Uploaded(f"{self.scope}/upload")

    def stored(self, name: str) -> Stored:
        return Stored(f"{self.scope}/{name}")

    def fresh(self, name: str) -> Fresh:
        return Fresh(f"{self.scope}/{name}")

    def discard(self, name: str) -> None:
        """Remove a file that the row no longer names, once that is safely stored."""
        _afterwards(partial(default_storage.delete, self.stored(name).name))

    def settle(self, prefix: str = "", keeping: Container[str] = ()) -> None:
        """Discard the files that begin so, but for some, and measure what is left."""
        # While the storage is out of reach, the files stay until the row is deleted.
        with suppress(storage.Unavailable):
            for path in storage.names_in(self.scope):
                name = path.partition("/")[2]
                if name.startswith(prefix) and name not in keeping:
                    self.discard(name)
        _afterwards(self._measure)

    def _measure(self) -> None:
        self.size = storage.size_of(self.scope)
        type(self)._default_manager.filter(pk=self.pk).update(size=self.size)


def _afterwards(action: Callable[[], None]) -> None:
    """A failure is logged, and undoes nothing. The lambda has the name that Django logs."""
    transaction.on_commit(lambda: action(), robust=True)
