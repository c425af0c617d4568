import re
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from models_zoo.datasets import demo
from models_zoo.machine import main_memory
from search import Space, SpaceError, strategies
from webapp.datasets import services as datasets
from webapp.datasets.models import Dataset
from webapp.errors import Refusal
from webapp.jobs import queue
from webapp.jobs.devices import Device
from webapp.jobs.models import Worker
from webapp.searches import loop, past
from webapp.searches.models import Past, Search, Status
from webapp.searches.plan import Plan

LARGE_GRAPH = 100_000
"""From this many nodes, two threads do four fifths of two trials' work in half the memory."""
DEMO_NAME = "Handwritten digits (demo)"
DEMO_TRIALS = 20


def usable_slots(slots: int, dataset: Dataset) -> int:
    """Each training process holds the data, both raw and encoded. Images are shared."""
    if dataset.task.startswith("image"):
        return slots
    if dataset.task.startswith("node") and dataset.report["nodes"] >= LARGE_GRAPH:
        slots //= 2
    return max(1, min(slots, main_memory() // (4 * dataset.arrays_path.stat().st_size)))


def launch(dataset: Dataset, plan: Plan, slots: int | None = None) -> Search:
    """`slots` are those of the workers by default."""
    slots = slots or Worker.objects.alive().slots() or Device.named("cpu").slots
    with transaction.atomic():
        dataset = Dataset.objects.select_for_update().get(pk=dataset.pk)
        if dataset.status != Dataset.Status.READY:
            raise Refusal(
                f"The data set is not ready. {dataset.error or 'It is still being read.'}"
            )
        checked = plan.checked_space(dataset.kind)
        if dataset.owner_id is not None:
            _refuse_paths(checked)
        space, (warmup_epochs, full_epochs) = (
            checked.to_dict(),
            plan.epochs_for(dataset.kind, checked),
        )
        search = Search(
            dataset=dataset,
            space=space | {"dimensions": list(space["dimensions"].items())},
            space_name=plan.space if isinstance(plan.space, str) else "",
            strategy=plan.strategy,
            budget=plan.budget_for(checked),
            by_time=plan.trials is None,
            thrifty=plan.is_thrifty,
            max_parameters=plan.max_parameters,
            max_latency=plan.max_latency,
            seed=plan.seed,
            warmup_epochs=warmup_epochs,
            full_epochs=full_epochs,
            time_limit=plan.time_limit,
            concurrency=plan.concurrency_for(usable_slots(slots, dataset)),
        )
        search.folder.mkdir()
        loop.change(search)
        known = {}
        if plan.past and strategies.entry(plan.strategy).remembers:
            known = (past.shipped(dataset) if plan.is_thrifty else {}) | past.own(dataset)
        Past.objects.create(search=search, sources=list(known), results=list(known.values()))
        loop.advance(search)
    return search


def _refuse_paths(space: Space) -> None:
    """A command reads its own user's files. The server's are not for its users to name."""
    for name in (v for d in space.dimensions if d.name == "backbone" for v in d.values):
        if not re.fullmatch(r"\w[\w. -]*", str(name)):
            raise SpaceError(
                f"The backbone '{name}' must be the name of a timm model, or of a folder within "
                "the workers' FALCON_BACKBONES."
            )


def launch_demo(owner: User) -> Search:
    from models_zoo.datasets.reading import read_dataset  # the server otherwise does without

    dataset = Dataset.objects.filter(owner=owner, name=DEMO_NAME, status="ready").first()
    if dataset is None:
        with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
            path = Path(folder, "digits.npz")
            path.write_bytes(demo.digits_npz())
            dataset = datasets.adopt(owner, DEMO_NAME, read_dataset(path))
    return launch(dataset, Plan(trials=DEMO_TRIALS, seed=dataset.searches.count()))


@transaction.atomic
def cancel(search: Search) -> Search:
    search = Search.objects.select_for_update().get(pk=search.pk)
    if search.is_open:
        loop.end(search, Status.CANCELLED)
    return search


@transaction.atomic
def delete(search: Search) -> None:
    for row in (*search.predictions.all(), search):
        queue.cancel(row.scope)
        row.delete()
