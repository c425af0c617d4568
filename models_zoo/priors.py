"""Searches that come with the product, as a past for those who have none of their own."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from search.trial import Results


def signature(report: dict[str, Any]) -> list[int]:
    """The same for one data set in any format, under any name, target and split."""
    return [report["nodes"], report["edges"], report.get("images", 0)]


def priors_for(kind: str, report: dict[str, Any]) -> dict[str, Results]:
    """Never one that was recorded on that data, as it has trained on today's test part."""
    shipped = _shipped().get(kind, {}).items()
    return {
        name: each["results"] for name, each in shipped if each["signature"] != signature(report)
    }


@cache
def _shipped() -> dict[str, Any]:
    return json.loads((files("models_zoo") / "presets" / "priors.json").read_text())
