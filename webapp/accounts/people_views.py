"""An admin's pages. They list no data of others."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from webapp.accounts import quotas, services
from webapp.accounts.forms import PersonForm
from webapp.accounts.requests import SignedIn
from webapp.errors import Refusal

View = Callable[..., HttpResponse]


def for_admins(view: View) -> View:
    @login_required
    @wraps(view)
    def checked(request: SignedIn, **named: int) -> HttpResponse:
        if not request.user.is_staff:
            raise Http404
        return view(request, **named)

    return checked


@for_admins
def people(request: SignedIn) -> HttpResponse:
    invitation = {}
    if request.method == "POST":
        try:
            invitation = _invitation(request, services.new_user(request.POST.get("name", "")))
        except Refusal as error:
            messages.error(request, str(error))
    users = User.objects.select_related("account").order_by("username")
    used = quotas.stored_bytes(users)
    rows = [(user, used[user.pk]) for user in users]
    return render(request, "accounts/people.html", {"people": rows} | invitation)


@for_admins
def person(request: SignedIn, pk: int) -> HttpResponse:
    user, is_saving = get_object_or_404(User, pk=pk), "save" in request.POST
    initial = vars(user) | vars(user.account)
    form = PersonForm(request.POST if is_saving else None, initial=initial, label_suffix="")
    for name in ("is_staff", "is_active"):  # or the last admin could shut everybody out
        form.fields[name].disabled = user == request.user
    if form.is_valid():
        services.change_person(user, **form.cleaned_data)
        return redirect("people")
    invitation = _invitation(request, user) if "invite" in request.POST else {}
    return render(request, "accounts/person.html", {"person": user, "form": form} | invitation)


def _invitation(request: SignedIn, user: User) -> dict[str, object]:
    return {"invited": user, "link": request.build_absolute_uri(services.invitation_path(user))}
