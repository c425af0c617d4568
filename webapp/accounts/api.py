from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.security import HttpBearer, SessionAuth

from webapp.accounts.services import token_owner


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := token_owner(token):
            request.user = user
        return user


class PageAuth(SessionAuth):
    """For the product's own pages. Who is not signed in is refused for that, and not for CSRF."""

    def __call__(self, request: HttpRequest) -> object:
        is_page = request.user.is_authenticated and "Authorization" not in request.headers
        return super().__call__(request) if is_page else None
