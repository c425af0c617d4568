"""The preset spaces, space files, and the check that a space suits a task.

Only the first word of a task counts here: node, graph, molecule or image.
"""

from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from io import StringIO
from typing import Any

from ruamel.yaml import YAML, YAMLError

from models_zoo.blueprints import BLUEPRINTS, Setting, blueprint_type
from search import Space, SpaceError
from search.dimensions import Dimension

PRESETS = (
    *("default", "paper-node", "paper-graph", "paper-reddit", "paper-one-shot"),
    *("paper-image-hparams", "paper-image-cells"),
)
THRIFTY_EPOCHS = {"node": (48, 400), "graph": (16, 100), "molecule": (16, 100)}
MAX_DOCUMENT = 100_000


def settings_for(task: str) -> dict[str, Setting]:
    settings = blueprint_type(task).settings()
    has_graphs = task.startswith(("graph", "molecule"))
    return {n: s for n, s in settings.items() if has_graphs or not s.graphs_only}


def epochs_for(task: str, space: Space, thrifty: bool) -> tuple[int, int]:
    """Of a warm-up and of full training."""
    if thrifty and (level := task.partition("-")[0]) in THRIFTY_EPOCHS:
        return THRIFTY_EPOCHS[level]
    values = {dimension.name: dimension.values for dimension in space.dimensions}
    return blueprint_type(task).epochs(values)


def space_for(task: str, name_or_document: object) -> Space:
    """A preset or a user's own space, checked against what the task's models can vary."""
    document = name_or_document
    if isinstance(name_or_document, str):
        document = _preset(name_or_document, task)
    space = Space.from_dict(document)
    for dimension in space.dimensions:
        _check(dimension, task)
    return space


@cache
def presets_for(task: str) -> dict[str, Space]:
    """The presets that suit a task."""
    suitable = {}
    for name in PRESETS:
        with suppress(SpaceError):
            suitable[name] = space_for(task, name)
    return suitable


def preset_or_document(task: str, space: Space) -> str | dict[str, Any]:
    """A preset's name while it is unchanged, so that a seed means the same as in a command."""
    document, presets = space.to_dict(), presets_for(task).items()
    return next((name for name, preset in presets if preset.to_dict() == document), document)


def parse(text: str | bytes) -> Any:
    """A YAML or JSON document."""
    if len(text) > MAX_DOCUMENT:
        raise SpaceError(f"The space is longer than {MAX_DOCUMENT:,} characters.")
    try:
        document = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" (line {mark.line + 1})" if mark else ""
        cause = getattr(error, "problem", None) or error
        raise SpaceError(f"The space is not valid YAML or JSON{where}: {cause}") from error
    if not isinstance(document, dict | None):
        raise SpaceError("A space is a mapping with 'dimensions' and, if it has any, 'rules'.")
    return document or {}


def to_yaml(document: dict[str, Any]) -> str:
    yaml, stream = YAML(typ="safe", pure=True), StringIO()
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump({key: value for key, value in document.items() if value}, stream)
    return stream.getvalue()


def _preset(name: str, task: str) -> Any:
    if name not in PRESETS:
        raise SpaceError(f"There is no space '{name}'. The presets are {', '.join(PRESETS)}.")
    if name == "default":
        name = f"default-{task.partition('-')[0]}"
    return parse((files("models_zoo") / "presets" / f"{name}.yaml").read_text())


def _check(dimension: Dimension, task: str) -> None:
    name, settings = dimension.name, settings_for(task)
    if name not in settings and (levels := [n for n in BLUEPRINTS if name in settings_for(n)]):
        raise SpaceError(
            f"'{name}' applies to {' and '.join(levels)} tasks only, and this is {task}."
        )
    if name not in settings:
        close = get_close_matches(name, settings, 1)
        hint = f"Did you mean '{close[0]}'?" if close else f"They have {', '.join(settings)}."
        raise SpaceError(f"The models have no dimension '{name}'. {hint}")
    setting = settings[name]
    for value in dimension.values:
        if not setting.accepts(value):
            raise SpaceError(f"Each value of '{name}' must be {setting.expectation}, not {value}.")
    if dimension.kind == "range" and setting.integer and not dimension.integer:
        raise SpaceError(f"'{name}' takes whole numbers: add 'integer: true' to its range.")
