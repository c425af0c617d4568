import secrets
from hashlib import sha256

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.urls import reverse
from sesame.utils import get_query_string

from webapp.accounts.models import Token
from webapp.errors import Refusal

FIRST_USER = "admin"


def user_named(name: str) -> User:
    """The user, who is created without a password where needed."""
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as error:
        raise Refusal(f"'{name}' cannot be a user name. {error.messages[0]}") from error
    return User.objects.get_or_create(username=name, defaults={"password": make_password(None)})[0]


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
