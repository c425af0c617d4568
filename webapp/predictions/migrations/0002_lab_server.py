from typing import Any

from django.db import migrations, models

from webapp.storage import size_of


def measure_folders(apps: Any, schema_editor: Any) -> None:
    for name in ("datasets.Dataset", "searches.Search", "predictions.Prediction"):
        rows = apps.get_model(name).objects
        for key in list(rows.values_list("key", flat=True)):
            rows.filter(key=key).update(size=size_of(key.hex))


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0003_lab_server"),
        ("searches", "0005_lab_server"),
        ("predictions", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="prediction",
            name="size",
            field=models.BigIntegerField(default=0),
        ),
        migrations.RunPython(measure_folders, migrations.RunPython.noop),
    ]
