import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from models_zoo.datasets import demo
from models_zoo.machine import main_memory
from models_zoo.spaces import epochs_for, preset_or_document
from search import Space, SpaceError, strategies
from search.insight.narrowing import narrowed
from search.trial import Results
from webapp.accounts import quotas
from webapp.datasets import services as datasets
from webapp.datasets.models import Dataset
from webapp.errors import Refusal
from webapp.jobs.devices import Device
from webapp.searches import estimates, loop, past, saved_spaces, spreading
from webapp.searches.comparison import MAX_SEARCHES
from webapp.searches.models import MAX_NAME, Past, Phase, Search, Status, Trial
from webapp.searches.plan import Plan, checked_name

DEMO_NAME = "Handwritten digits (demo)"
DEMO_TRIALS = 20


def planned(dataset: Dataset, plan: Plan, slots: int | None = None) -> Search:
    """Checked, but not stored. `slots` are those of the workers by default."""
    if dataset.status != Dataset.Status.READY:
        raise Refusal(f"The data set is not ready. {dataset.error or 'It is still being read.'}")
    space_name = plan.meant_space if isinstance(plan.meant_space, str) else ""
    plan = replace(plan, space=saved_spaces.resolved(dataset.owner, plan.space))
    space = plan.checked_space(dataset.kind)
    if dataset.owner_id is not None:
        _refuse_paths(space)
    known = [] if slots else spreading.workers_slots(dataset)
    own = slots or Device.named("cpu").slots
    slots = sum(known) or spreading.usable_slots(own, main_memory(), dataset)
    warmup_epochs, full_epochs = plan.epochs_for(dataset.kind, space)
    return Search(
        dataset=dataset,
        name=checked_name(plan.name),
        space=_stored(space),
        space_name=space_name,
        strategy=plan.strategy,
        budget=plan.budget_for(space),
        by_time=plan.trials is None and plan.share is None,
        schedule_name=plan.schedule_name,
        phase=Phase.SUPERNET if strategies.entry(plan.strategy).is_one_shot else Phase.EXPLORING,
        thrifty=plan.is_thrifty,
        max_parameters=plan.max_parameters,
        max_latency=plan.max_latency,
        seed=plan.seed,
        warmup_epochs=warmup_epochs,
        full_epochs=full_epochs,
        time_limit=plan.time_limit,
        concurrency=plan.concurrency_for(slots),
        spreads=plan.concurrency is None,
    )


@transaction.atomic
def launch(
    dataset: Dataset, plan: Plan, slots: int | None = None, after: Search | None = None
) -> Search:
    dataset = dataset.locked()
    search, known = planned(dataset, plan, slots), {}
    search.after = after
    if plan.past and strategies.entry(plan.strategy).remembers:
        known = (past.shipped(dataset) if search.thrifty else {}) | past.own(dataset)
    return _begin(search, known)


@transaction.atomic
def launch_several(dataset: Dataset, plan: Plan, names: Sequence[str], seeds: int) -> list[Search]:
    """The plan under each strategy, with that many seeds from its own on. They run one by one."""
    names, searches = list(dict.fromkeys(names)), list[Search]()
    if seeds < 1 or not 0 < len(names) * seeds <= MAX_SEARCHES:
        raise SpaceError(f"A comparison has from 1 to {MAX_SEARCHES} searches.")
    for seed, name in product(range(plan.seed, plan.seed + seeds), names):
        each = replace(plan, strategy=name, seed=seed)
        searches.append(launch(dataset, each, after=searches[-1] if searches else None))
    return searches


@transaction.atomic
def launch_alone(trial: Trial) -> Search:
    """A search of that one design, on the schedule of the trial's own."""
    parent = trial.search.locked()
    if earlier := trial.offshoots.exclude(status__in=(Status.CANCELLED, Status.FAILED)).first():
        return earlier
    space = {"dimensions": {name: {"choice": [value]} for name, value in trial.design.items()}}
    name = f"Trial {trial.number} of {parent.title}"[:MAX_NAME]
    epochs = parent.warmup_epochs, parent.full_epochs
    search = planned(
        parent.dataset, Plan(space, "random", 1, parent.seed, epochs=epochs, name=name)
    )
    search.origin, search.thrifty = trial, parent.thrifty
    return _begin(search, {})


def plan_like(search: Search, narrow: bool = False) -> Plan:
    """With `narrow`, on the part of its space that holds its best designs."""
    kind, space = search.dataset.kind, Space.from_dict(search.space_document)
    usual, epochs = (
        epochs_for(kind, space, search.thrifty),
        (search.warmup_epochs, search.full_epochs),
    )
    if narrow:
        space = narrowed(space, list(search.ranked.values_list("design", flat=True)))
    return Plan(
        space=preset_or_document(kind, space),
        strategy=search.strategy,
        trials=None if search.by_time else int(min(search.budget, space.size)),
        seed=search.seed,
        time_limit=search.time_limit,
        epochs=None if epochs == usual else epochs,
        max_parameters=search.max_parameters,
        max_latency=search.max_latency,
        halving=search.schedule_name == "halving",
        share=min(1, search.budget / space.size) if search.schedule_name == "full" else None,
    )


def _stored(space: Space) -> dict[str, Any]:
    document = space.to_dict()
    return document | {"dimensions": list(document["dimensions"].items())}


def _begin(search: Search, known: dict[str, Results]) -> Search:
    quotas.require_room(search.dataset.owner)
    search.estimate = estimates.on_reference(search)
    loop.change(search)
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
