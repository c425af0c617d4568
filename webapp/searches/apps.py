from django.apps import AppConfig
from django.db import transaction

from webapp.jobs.signals import worker_joined


class SearchesConfig(AppConfig):
    name = "webapp.searches"

    def ready(self) -> None:
        worker_joined.connect(_spread)


def _spread(**signal: object) -> None:
    """A new worker need not wait for some trial to end."""
    from webapp.searches import loop
    from webapp.searches.models import ACTIVE, Search

    for search in Search.objects.filter(status__in=ACTIVE).exclude(dataset__owner=None):
        with transaction.atomic():
            loop.advance(search.locked())
