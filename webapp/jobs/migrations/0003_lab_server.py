from typing import Any

from django.db import migrations, models


def own_jobs(apps: Any, schema_editor: Any) -> None:
    """No user has the id zero, so these count towards nobody's quota."""
    apps.get_model("jobs.Job").objects.filter(local=False).update(owner=0)


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_insight_and_steering"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="owner",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="worker",
            name="is_full",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="worker",
            name="memory",
            field=models.BigIntegerField(default=0),
        ),
        migrations.RunPython(own_jobs, migrations.RunPython.noop),
        migrations.RemoveField(
            model_name="job",
            name="local",
        ),
    ]
