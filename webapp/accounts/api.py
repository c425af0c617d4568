from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.security import HttpBearer

from webapp.accounts.services import token_owner


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := token_owner(token):
            request.user = user
        return user
