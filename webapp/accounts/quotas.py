from collections import Counter
from collections.abc import Iterable

from django.contrib.auth.models import User
from django.core.files import File
from django.db.models import Sum

from webapp.errors import Refusal
from webapp.filters import size
from webapp.folders import WithFolder


def stored_bytes(users: Iterable[User]) -> Counter[int]:
    used = Counter[int]()
    for model in WithFolder.__subclasses__():
        rows = model._default_manager.filter(**{f"{model.owner_lookup}__in": users})
        used.update(dict(rows.values_list(model.owner_lookup).annotate(Sum("size"))))
    return used


def require_room(user: User | None, files: Iterable[File] = ()) -> None:
    """Before new work. What is under way may end a little over the quota."""
    if user is None:
        return
    used, quota = stored_bytes([user])[user.pk], user.account.storage_quota
    if used + max(1, sum(file.size for file in files)) > quota:
        raise Refusal(
            f"That would pass your storage quota of {size(quota)}, of which {size(used)} is used. "
            "Delete something, or ask an admin for more."
        )
