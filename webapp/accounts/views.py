from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from sesame.views import LoginView

from webapp.accounts import services
from webapp.accounts.models import Token
from webapp.accounts.requests import SignedIn

BY_LINK = "signed_in_by_link"


class LinkSignIn(LoginView):
    def login_success(self) -> HttpResponse:
        self.request.session[BY_LINK] = True
        return super().login_success()

    def login_failed(self) -> HttpResponse:
        messages.error(self.request, "That sign-in link has expired, or is incomplete.")
        return redirect("sign-in")


@login_required
def account(request: SignedIn) -> HttpResponse:
    form = _password_form(request, bound=request.method == "POST")
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(BY_LINK, None)
        messages.success(request, "Your password is set.")
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form})


@login_required
@require_POST
def create_token(request: SignedIn) -> HttpResponse:
    context = {"form": _password_form(request), "secret": services.create_token(request.user)}
    return render(request, "accounts/account.html", context)


@login_required
@require_POST
def revoke_token(request: SignedIn, pk: int) -> HttpResponse:
    get_object_or_404(Token, pk=pk, user=request.user).delete()
    return redirect("account")


def _password_form(request: SignedIn, bound: bool = False) -> SetPasswordForm:
    """A sign-in link is also the way back in for someone who has forgotten their password."""
    asks_old = request.user.has_usable_password() and not request.session.get(BY_LINK)
    form = PasswordChangeForm if asks_old else SetPasswordForm
    return form(request.user, request.POST if bound else None, label_suffix="")
