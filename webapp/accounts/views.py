from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from sesame.views import LoginView

from webapp.accounts import quotas, services
from webapp.accounts.forms import SignInForm
from webapp.accounts.models import Token
from webapp.accounts.requests import SignedIn

BY_LINK = "signed_in_by_link"


class PasswordSignIn(auth_views.LoginView):
    form_class, template_name = SignInForm, "accounts/sign_in.html"

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        status = 429 if form.has_error(NON_FIELD_ERRORS, "throttled") else 200
        return self.render_to_response(self.get_context_data(form=form), status=status)


class Invitation(auth_views.PasswordResetConfirmView):
    template_name, success_url = "accounts/invitation.html", "/"
    post_reset_login, post_reset_login_backend = True, "django.contrib.auth.backends.ModelBackend"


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
    return _page(request, form)


@login_required
@require_POST
def create_token(request: SignedIn) -> HttpResponse:
    return _page(request, _password_form(request), services.create_token(request.user))


@login_required
@require_POST
def revoke_token(request: SignedIn, pk: int) -> HttpResponse:
    get_object_or_404(Token, pk=pk, user=request.user).delete()
    return redirect("account")


def _page(request: SignedIn, form: SetPasswordForm, secret: str = "") -> HttpResponse:
    used = quotas.stored_bytes([request.user])[request.user.pk]
    return render(request, "accounts/account.html", {"form": form, "secret": secret, "used": used})


def _password_form(request: SignedIn, bound: bool = False) -> SetPasswordForm:
    """A sign-in link is also the way back in for someone who has forgotten their password."""
    asks_old = request.user.has_usable_password() and not request.session.get(BY_LINK)
    form = PasswordChangeForm if asks_old else SetPasswordForm
    return form(request.user, request.POST if bound else None, label_suffix="")
