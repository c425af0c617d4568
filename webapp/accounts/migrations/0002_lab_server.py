from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def open_accounts(apps: Any, schema_editor: Any) -> None:
    users, accounts = (apps.get_model(name).objects for name in ("auth.User", "accounts.Account"))
    users.filter(username="admin").update(is_staff=True)
    for user in users.all():
        accounts.create(user=user)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="account",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("gigabytes", models.FloatField(blank=True, null=True)),
                ("trials", models.PositiveIntegerField(blank=True, null=True)),
                ("served", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SignInAttempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("username", models.CharField(db_index=True, max_length=150)),
                ("address", models.CharField(db_index=True, max_length=100)),
                ("made", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.RunPython(open_accounts, migrations.RunPython.noop),
    ]
