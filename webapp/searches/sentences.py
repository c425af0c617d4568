"""The clear effects of a search, in words."""

from typing import Any

from search.dimensions import spelled
from webapp.filters import words

MAX_EFFECTS = 3


def sentences(findings: dict[str, Any], metric: str) -> list[str]:
    clear = [effect for effect in findings["effects"] if effect["is_clear"]]
    said = [_effect(effect, words(metric)) for effect in clear[:MAX_EFFECTS]]
    if found := findings["interaction"]:
        said.append(
            f"{words(found['dimension']).capitalize()} {found['values']} makes {words(metric)} "
            f"{_change(found['within'])} where {words(found['other'])} is {found['other_values']}, "
            f"and {_change(found['elsewhere'])} elsewhere."
        )
    return said


def _effect(effect: dict[str, Any], metric: str) -> str:
    worst, *_, best = sorted(effect["levels"], key=lambda level: level["gain"])
    return (
        f"With {words(effect['dimension'])} {best['label']}, {metric} is "
        f"{_change(best['gain'] - worst['gain'])} than with {worst['label']}."
    )


def _change(gain: float) -> str:
    return f"{spelled(abs(gain), 2)} {'better' if gain > 0 else 'worse'}"
