"""Spaces that a user keeps under a name."""

from django.contrib.auth.models import User

from models_zoo import spaces
from search import Space, SpaceError
from webapp.errors import Refusal
from webapp.searches.models import SavedSpace

MAX_NAME = 40


def save(owner: User, name: str, kind: str, space: Space) -> SavedSpace:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise SpaceError(f"A saved space needs a name of up to {MAX_NAME} characters.")
    if name in spaces.PRESETS:
        raise SpaceError(f"'{name}' is the name of a preset. Choose another.")
    content = {"kind": kind, "text": spaces.to_yaml(space.to_dict())}
    saved = SavedSpace.objects.get_or_create(owner=owner, name=name, defaults=content)[0]
    if saved.text != content["text"]:
        raise Refusal(f"Another space is saved as '{name}'. Delete it, or choose another name.")
    return saved


def resolved(owner: User | None, space: object) -> object:
    """The document of the saved space of that name; anything else as it is."""
    if owner and isinstance(space, str) and (saved := owner.spaces.filter(name=space).first()):
        return spaces.parse(saved.text)
    return space
