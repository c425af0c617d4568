from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from models_zoo.datasets import DataOptions
from webapp.accounts.requests import SignedIn
from webapp.datasets import services
from webapp.datasets.forms import AnswerForm, BenchmarkForm, OptionsForm, UploadForm
from webapp.datasets.models import Dataset
from webapp.errors import USER_ERRORS, Refusal
from webapp.jobs.views import progress_of


@login_required
def upload(request: SignedIn) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        files, split = form.cleaned_data["file"], form.cleaned_data["split_file"]
        try:
            return redirect(
                services.upload(request.user, files, DataOptions(**form.options), split)
            )
        except USER_ERRORS as error:
            form.add_error("file", str(error))
    return render(request, "datasets/upload.html", {"form": form})


@login_required
@require_POST
def benchmark(request: SignedIn) -> HttpResponse:
    if not (form := BenchmarkForm(request.POST)).is_valid():
        return redirect("home")
    return redirect(services.download(request.user, form.cleaned_data["benchmark"], DataOptions()))


@login_required
def detail(request: SignedIn, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk, owner=request.user)
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    question = dataset.question
    form = AnswerForm(question, *posted) if question else OptionsForm(dataset, *posted)
    if form.is_valid():
        try:
            services.change_options(dataset, form.options, form.cleaned_data.get("split_file"))
        except Refusal as error:
            messages.error(request, str(error))
        return redirect(dataset)
    context = {"dataset": dataset, "form": form, "searches": dataset.searches.order_by("-pk")}
    return render(request, "datasets/detail.html", context)


@login_required
def status(request: SignedIn, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk, owner=request.user)
    is_open = dataset.status == Dataset.Status.READING
    return progress_of(request, dataset.scope, dataset.progress if is_open else None)


@login_required
@require_POST
def delete(request: SignedIn, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk, owner=request.user)
    try:
        services.delete(dataset)
    except Refusal as error:
        messages.error(request, str(error))
        return redirect(dataset)
    return redirect("home")
