from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=16)
    created = models.DateTimeField(auto_now_add=True)


class Account(models.Model):
    """A user's share of the server. A quota that is null is the server's default."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="account")
    gigabytes = models.FloatField(null=True, blank=True)
    trials = models.PositiveIntegerField(null=True, blank=True)
    served = models.DateTimeField(default=timezone.now)
    """When a worker last took a job of theirs."""

    @property
    def storage_quota(self) -> float:
        return 10**9 * (settings.QUOTA_GB if self.gigabytes is None else self.gigabytes)

    @property
    def trial_quota(self) -> float:
        return settings.QUOTA_TRIALS if self.trials is None else self.trials


class SignInAttempt(models.Model):
    """One that has not succeeded."""

    username = models.CharField(max_length=150, db_index=True)
    address = models.CharField(max_length=100, db_index=True)
    made = models.DateTimeField(auto_now_add=True)


@receiver(post_save, sender=User)
def _open_account(instance: User, created: bool, **signal: object) -> None:
    if created:
        Account.objects.create(user=instance)
