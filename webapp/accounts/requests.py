from django.contrib.auth.models import User
from django.http import HttpRequest


class SignedIn(HttpRequest):
    """The type of a request that has passed `login_required` or the API's token check."""

    user: User
