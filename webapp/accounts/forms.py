from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.utils import timezone

from webapp.accounts.models import SignInAttempt

MINUTES = 10
FOR_A_NAME, FROM_AN_ADDRESS = 8, 80


class SignInForm(AuthenticationForm):
    """An attempt counts before it is checked, so that many at once gain nothing."""

    def clean(self) -> dict[str, Any]:
        name, attempts = self.cleaned_data.get("username", "")[:150], SignInAttempt.objects
        address = self.request.META.get("REMOTE_ADDR", "")[:100] if self.request else ""
        attempts.filter(made__lt=timezone.now() - timedelta(minutes=MINUTES)).delete()
        attempt = attempts.create(username=name, address=address)
        if (
            attempts.filter(username=name).count() > FOR_A_NAME
            or attempts.filter(address=address).count() > FROM_AN_ADDRESS
        ):
            attempt.delete()
            message = f"Too many failed attempts. Try again in {MINUTES} minutes, or use a link."
            raise forms.ValidationError(message, "throttled")
        cleaned = super().clean()
        if self.get_user():
            attempts.filter(username=name).delete()
        return cleaned


class PersonForm(forms.Form):
    gigabytes = forms.FloatField(label="Storage in GB", min_value=0, max_value=1e9, required=False)
    trials = forms.IntegerField(
        label="Trials at once", min_value=1, max_value=10**6, required=False
    )
    is_staff = forms.BooleanField(label="Is an admin", required=False)
    is_active = forms.BooleanField(label="May sign in", required=False)
