"""The launch form, and its editor of spaces."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from models_zoo import spaces
from webapp.accounts.requests import SignedIn
from webapp.datasets.models import Dataset
from webapp.downloads import text_download
from webapp.errors import USER_ERRORS
from webapp.searches import estimates, saved_spaces, services, space_forms
from webapp.searches.forms import LaunchForm
from webapp.searches.plan import Plan
from webapp.searches.space_forms import SpaceForm


@login_required
def launch(request: SignedIn, pk: int, like: int | None = None) -> HttpResponse:
    """`like` is a search to start from."""
    dataset, plan = _ready_dataset(request, pk), Plan()
    if like is not None:
        model = get_object_or_404(dataset.searches, pk=like)
        plan = services.plan_like(model, narrow="narrow" in request.GET)
    form = LaunchForm.showing(plan, request.POST or None)
    editor = space_forms.showing(dataset.kind, spaces.space_for(dataset.kind, plan.space))
    if form.is_bound:
        editor = space_forms.posted(dataset.kind, request.POST)
    if editor.is_valid() and "export" in request.POST:
        return text_download(spaces.to_yaml(editor.space.to_dict()), "space.yaml")
    if editor.is_valid() and form.is_valid():
        try:
            repeats = form.cleaned_data["repeats"] or 1
            found = services.launch_several(
                dataset, form.plan(editor.choice), form.strategies(), repeats
            )
            several = reverse("compare", query={"ids": [search.pk for search in found]})
            return redirect(several if len(found) > 1 else found[0])
        except USER_ERRORS as error:
            form.add_error(None, str(error))
    context = _editor_context(request, dataset, editor) | {"form": form}
    return render(request, "searches/launch.html", context)


@login_required
@require_POST
def space_editor(request: SignedIn, pk: int) -> HttpResponse:
    """Loads, imports or saves a space, or switches between fields and YAML."""
    dataset, notices = _ready_dataset(request, pk), {}
    kind, action = dataset.kind, request.POST.get("action")
    editor = space_forms.posted(kind, request.POST)
    try:
        if action == "load" and (name := request.POST.get("preset")):
            space = spaces.space_for(kind, saved_spaces.resolved(request.user, name))
            editor = space_forms.showing(kind, space, editor.mode)
        elif action == "import" and (file := request.FILES.get("import")):
            document = spaces.parse(file.read(spaces.MAX_DOCUMENT + 1))
            editor = space_forms.showing(kind, spaces.space_for(kind, document), editor.mode)
        elif action == "save" and editor.is_valid():
            saved = saved_spaces.save(request.user, request.POST.get("as", ""), kind, editor.space)
            notices["saved"] = saved.name
        elif action == "switch":
            editor = space_forms.switched(editor)
    except USER_ERRORS as error:
        notices["refusal"] = str(error)
    context = _editor_context(request, dataset, editor) | notices
    return render(request, "searches/_editor.html", context)


@login_required
@require_POST
def space_size(request: SignedIn, pk: int) -> HttpResponse:
    dataset, form = _ready_dataset(request, pk), LaunchForm(request.POST)
    editor, seconds = space_forms.posted(dataset.kind, request.POST), None
    if editor.is_valid() and form.is_valid():
        with suppress(*USER_ERRORS):  # launching explains them
            plans = [replace(form.plan(editor.choice), strategy=name) for name in form.strategies()]
            once = sum(estimates.seconds(services.planned(dataset, plan)) for plan in plans)
            seconds = once * (form.cleaned_data["repeats"] or 1)
    return render(request, "searches/_size.html", {"editor": editor, "seconds": seconds})


def _ready_dataset(request: SignedIn, pk: int) -> Dataset:
    return get_object_or_404(Dataset, pk=pk, owner=request.user, status=Dataset.Status.READY)


def _editor_context(request: SignedIn, dataset: Dataset, editor: SpaceForm) -> dict[str, Any]:
    return {
        "dataset": dataset,
        "editor": editor,
        "presets": spaces.presets_for(dataset.kind),
        "own_spaces": request.user.spaces.filter(kind=dataset.kind).order_by("name"),
    }
