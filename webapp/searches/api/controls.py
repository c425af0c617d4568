from typing import Any

from ninja import Router, Status

from webapp.accounts.requests import SignedIn
from webapp.searches import services, steering, summary, trials
from webapp.searches.access import own_search, own_trial
from webapp.searches.api.searches import Strict

router = Router()


class Extension(Strict):
    trials: int


class OwnDesign(Strict):
    design: dict[str, Any]


@router.post("/{int:pk}/pause")
def pause(request: SignedIn, pk: int) -> dict[str, Any]:
    """Nothing further starts. Trainings that have begun go on to their ends."""
    return summary.described(steering.pause(own_search(request, pk)))


@router.post("/{int:pk}/resume")
def resume(request: SignedIn, pk: int) -> dict[str, Any]:
    return summary.described(steering.resume(own_search(request, pk)))


@router.post("/{int:pk}/cancel")
def cancel(request: SignedIn, pk: int) -> dict[str, Any]:
    return summary.described(steering.cancel(own_search(request, pk)))


@router.post("/{int:pk}/extend")
def extend(request: SignedIn, pk: int, body: Extension) -> dict[str, Any]:
    """By that many more trials."""
    return summary.described(steering.extend(own_search(request, pk), body.trials))


@router.post("/{int:pk}/share")
def share(request: SignedIn, pk: int) -> dict[str, str]:
    """A link at which anybody can watch the search, without its model or any of its examples."""
    search = steering.share(own_search(request, pk), True)
    return {"url": request.build_absolute_uri(search.shared_path)}


@router.delete("/{int:pk}/share", response={204: None})
def unshare(request: SignedIn, pk: int) -> Status:
    steering.share(own_search(request, pk), False)
    return Status(204, None)


@router.post("/{int:pk}/designs")
def add_design(request: SignedIn, pk: int, body: OwnDesign) -> dict[str, Any]:
    """Queues a design of the space, on top of the budget."""
    trial = steering.add_design(search := own_search(request, pk), body.design)
    return trials.rows(search, [trial.number])[0]


@router.post("/{int:pk}/trials/{int:number}/stop")
def stop_trial(request: SignedIn, pk: int, number: int) -> dict[str, Any]:
    trial = steering.stop_trial(search := own_search(request, pk), number)
    return trials.rows(search, [trial.number])[0]


@router.post("/{int:pk}/trials/{int:number}/train")
def train_alone(request: SignedIn, pk: int, number: int) -> dict[str, Any]:
    """Launches a search that trains this design in full, and delivers it as one network."""
    return summary.described(services.launch_alone(own_trial(request, pk, number)))
