from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def move_checkpoints(apps: Any, schema_editor: Any) -> None:
    """From an open search to its best trial."""
    for search in apps.get_model("searches", "Search").objects.exclude(checkpoint=""):
        by_score = "score" if search.dataset.report["metric"] in ("rmse", "mae") else "-score"
        best = search.trials.exclude(score=None).order_by(by_score, "loss", "number")[0]
        best.checkpoint = search.checkpoint
        best.save()


class Migration(migrations.Migration):
    dependencies = [
        ("searches", "0002_own_data"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="checkpoint",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="run",
            name="rerun",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="score",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="search",
            name="assessment",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="search",
            name="baselines",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="search",
            name="baselines_queued",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="search",
            name="by_time",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="search",
            name="max_latency",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="search",
            name="max_parameters",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="search",
            name="single",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="search",
            name="thrifty",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="trial",
            name="checkpoint",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="trial",
            name="ending",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="trial",
            name="marks",
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name="search",
            name="phase",
            field=models.CharField(
                choices=[
                    ("exploring", "Exploring designs"),
                    ("finalists", "Training the finalists"),
                    ("testing", "Scoring the test part"),
                ],
                default="exploring",
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Past",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sources", models.JSONField()),
                ("results", models.JSONField()),
                (
                    "search",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="past",
                        to="searches.search",
                    ),
                ),
            ],
        ),
        migrations.RunPython(move_checkpoints, migrations.RunPython.noop),
        migrations.RemoveField(
            model_name="search",
            name="checkpoint",
        ),
    ]
