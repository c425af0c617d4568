from contextlib import suppress
from hashlib import sha256
from typing import Any

from django.core.files.storage import default_storage
from django.db import migrations, models


def hash_arrays(apps: Any, schema_editor: Any) -> None:
    rows = apps.get_model("datasets.Dataset").objects.exclude(arrays="")
    for pk, key, name in list(rows.values_list("pk", "key", "arrays")):
        with suppress(FileNotFoundError), default_storage.open(f"{key.hex}/{name}") as file:
            digest = sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            rows.filter(pk=pk).update(digest=digest.hexdigest(), arrays_size=file.size)


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0002_own_data"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="arrays_size",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="dataset",
            name="digest",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="dataset",
            name="size",
            field=models.BigIntegerField(default=0),
        ),
        migrations.RunPython(hash_arrays, migrations.RunPython.noop),
    ]
