from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("searches", "0004_insight_and_steering"),
    ]

    operations = [
        migrations.AddField(
            model_name="search",
            name="secret",
            field=models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AddField(
            model_name="search",
            name="size",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="search",
            name="spreads",
            field=models.BooleanField(default=False),
        ),
    ]
