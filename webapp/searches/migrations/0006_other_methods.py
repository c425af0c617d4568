import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("searches", "0005_lab_server"),
    ]

    operations = [
        migrations.AddField(
            model_name="search",
            name="after",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="followers",
                to="searches.search",
            ),
        ),
        migrations.AddField(
            model_name="search",
            name="schedule_name",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="search",
            name="supernet",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="search",
            name="phase",
            field=models.CharField(
                choices=[
                    ("supernet", "Training the supernet"),
                    ("exploring", "Exploring designs"),
                    ("finalists", "Training the finalists"),
                    ("testing", "Scoring the test part"),
                ],
                default="exploring",
                max_length=20,
            ),
        ),
    ]
