import secrets
from hashlib import sha256

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from sesame.utils import get_query_string

from webapp.accounts.models import Account, Token
from webapp.errors import Refusal

FIRST_USER = "admin"


def user_named(name: str) -> User:
    """The user, who is created without a password where needed."""
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as error:
        raise Refusal(f"'{name}' cannot be a user name. {error.messages[0]}") from error
    defaults = {"password": make_password(None), "is_staff": name == FIRST_USER}
    return User.objects.get_or_create(username=name, defaults=defaults)[0]


def new_user(name: str) -> User:
    name = User.normalize_username(name.strip())
    if User.objects.filter(username__iexact=name).exists():
        raise Refusal(f"There is a user '{name[:150]}' already.")
    return user_named(name)


def invitation_path(user: User) -> str:
    """Of a page that sets their password. It works once, and for a week."""
    parts = urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)
    return reverse("invitation", args=parts)


@transaction.atomic
def change_person(
    user: User, gigabytes: float | None, trials: int | None, is_staff: bool, is_active: bool
) -> None:
    User.objects.filter(pk=user.pk).update(is_staff=is_staff, is_active=is_active)
    Account.objects.filter(pk=user.pk).update(gigabytes=gigabytes, trials=trials)


def sign_in_link(user: User, origin: str) -> str:
    return origin.rstrip("/") + reverse("sign-in-link") + get_query_string(user)


def create_token(user: User) -> str:
    secret = f"falcon_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, digest=_digest(secret), hint=secret[:11])
    return secret


def token_owner(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=_digest(secret), is_active=True).first()


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
