from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from webapp.errors import Refusal


class Refusals(MiddlewareMixin):
    """One that a page has no better place for is shown on the first page."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal):
            return None
        messages.error(request, str(error))
        return redirect("home")
