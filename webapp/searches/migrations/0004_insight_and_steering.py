from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def fill_in(apps: Any, schema_editor: Any) -> None:
    apps.get_model("searches", "Search").objects.filter(status="finished").update(tests=1)
    runs = apps.get_model("searches", "Run").objects.exclude(score=None)
    for pk, ended, began in list(runs.values_list("pk", "reported", "trial__search__started")):
        runs.filter(pk=pk).update(elapsed=(ended - began).total_seconds())


class Migration(migrations.Migration):
    dependencies = [
        ("searches", "0003_thrifty_searches"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameField(
            model_name="search",
            old_name="ended",
            new_name="halted",
        ),
        migrations.AddField(
            model_name="run",
            name="elapsed",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="search",
            name="estimate",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="search",
            name="idle_seconds",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="search",
            name="name",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="search",
            name="origin",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="offshoots",
                to="searches.trial",
            ),
        ),
        migrations.AddField(
            model_name="search",
            name="tests",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="trial",
            name="candidates",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="trial",
            name="reason",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="run",
            name="status",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("paused", "Paused"),
                    ("finished", "Finished"),
                    ("cancelled", "Cancelled"),
                    ("failed", "Failed"),
                ],
                default="queued",
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="search",
            name="status",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("paused", "Paused"),
                    ("finished", "Finished"),
                    ("cancelled", "Cancelled"),
                    ("failed", "Failed"),
                ],
                default="queued",
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="trial",
            name="status",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("paused", "Paused"),
                    ("finished", "Finished"),
                    ("cancelled", "Cancelled"),
                    ("failed", "Failed"),
                ],
                default="queued",
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Insight",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("topic", models.CharField(max_length=20)),
                ("trial", models.IntegerField(default=-1)),
                ("basis", models.PositiveIntegerField(default=0)),
                ("coming_basis", models.PositiveIntegerField(default=0)),
                ("content", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("started", models.DateTimeField(null=True)),
                ("seconds", models.FloatField(default=0)),
                ("total_seconds", models.FloatField(default=0)),
                (
                    "search",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="insights",
                        to="searches.search",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("search"), models.F("topic"), models.F("trial"), name="one_insight"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="SavedSpace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=40)),
                ("kind", models.CharField(max_length=20)),
                ("text", models.TextField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="spaces",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("owner"), models.F("name"), name="one_space_a_name"
                    )
                ],
            },
        ),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
