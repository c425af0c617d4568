from django.apps import AppConfig

from webapp.jobs.signals import tidying


class DatasetsConfig(AppConfig):
    name = "webapp.datasets"

    def ready(self) -> None:
        tidying.connect(_prune_cache)


def _prune_cache(**signal: object) -> None:
    from webapp.datasets.models import Dataset
    from webapp.jobs import cache

    cache.prune(set(Dataset.objects.values_list("digest", flat=True)))
