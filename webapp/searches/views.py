from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from models_zoo import spaces
from webapp.accounts.requests import SignedIn
from webapp.datasets.models import Dataset
from webapp.errors import USER_ERRORS, Refusal
from webapp.jobs.waiting import why_waiting
from webapp.searches import services, space_forms, summary
from webapp.searches.access import model_download, own_search
from webapp.searches.forms import LaunchForm
from webapp.searches.models import Search, Status
from webapp.searches.space_forms import FieldsForm

LEADERS = 10


@login_required
def launch(request: SignedIn, pk: int) -> HttpResponse:
    dataset = _ready_dataset(request, pk)
    form = LaunchForm(request.POST or None, label_suffix="")
    editor: space_forms.SpaceForm = FieldsForm.showing(
        dataset.kind, spaces.space_for(dataset.kind, "default")
    )
    if form.is_bound:
        editor = space_forms.posted(dataset.kind, request.POST)
    if editor.is_valid() and form.is_valid():
        try:
            return redirect(services.launch(dataset, form.plan(editor.choice)))
        except USER_ERRORS as error:
            form.add_error(None, str(error))
    return render(
        request, "searches/launch.html", _editor_context(dataset, editor) | {"form": form}
    )


@login_required
@require_POST
def space_editor(request: SignedIn, pk: int) -> HttpResponse:
    """Loads a preset, or switches between fields and YAML."""
    dataset = _ready_dataset(request, pk)
    editor = space_forms.posted(dataset.kind, request.POST)
    if preset := spaces.presets_for(dataset.kind).get(request.POST.get("preset", "")):
        shown: Any = type(editor)
        editor = shown.showing(dataset.kind, preset)
    else:
        editor = space_forms.switched(editor)
    return render(request, "searches/_editor.html", _editor_context(dataset, editor))


@login_required
@require_POST
def space_size(request: SignedIn, pk: int) -> HttpResponse:
    editor = space_forms.posted(_ready_dataset(request, pk).kind, request.POST)
    return render(request, "searches/_size.html", {"editor": editor})


@login_required
@require_POST
def demo(request: SignedIn) -> HttpResponse:
    return redirect(services.launch_demo(request.user))


@login_required
def detail(request: SignedIn, pk: int) -> HttpResponse:
    search = own_search(request, pk)
    context = _live_context(search) | {
        "space_yaml": spaces.to_yaml(search.space_document),
        "past": summary.past(search),
    }
    return render(request, "searches/detail.html", context)


@login_required
def live(request: SignedIn, pk: int) -> HttpResponse:
    return render(request, "searches/_refresh.html", _live_context(own_search(request, pk)))


@login_required
@require_POST
def cancel(request: SignedIn, pk: int) -> HttpResponse:
    return redirect(services.cancel(own_search(request, pk)))


@login_required
@require_POST
def delete(request: SignedIn, pk: int) -> HttpResponse:
    services.delete(own_search(request, pk))
    return redirect("home")


@login_required
def model(request: SignedIn, pk: int) -> HttpResponseBase:
    search = own_search(request, pk)
    try:
        return model_download(search, single="single" in request.GET)
    except Refusal as error:
        messages.error(request, str(error))
        return redirect(search)


def _ready_dataset(request: SignedIn, pk: int) -> Dataset:
    return get_object_or_404(Dataset, pk=pk, owner=request.user, status=Dataset.Status.READY)


def _editor_context(dataset: Dataset, editor: space_forms.SpaceForm) -> dict[str, Any]:
    return {"dataset": dataset, "editor": editor, "presets": spaces.presets_for(dataset.kind)}


def _live_context(search: Search) -> dict[str, Any]:
    names = [name for name, _ in search.space["dimensions"]]
    leaders = search.ranked.defer("hits").prefetch_related("runs")[:LEADERS]
    reruns = summary.reruns(search)
    return {
        "search": search,
        "result": summary.result(search),
        "progress": summary.Progress.of(search),
        "waiting": why_waiting(search.scope),
        "dimensions": names,
        "leaders": [
            (trial, reruns[trial.number], [trial.design.get(name, "") for name in names])
            for trial in leaders
        ],
        "failures": search.trials.filter(status=Status.FAILED).order_by("number")[:LEADERS],
    }
