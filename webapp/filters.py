"""Template filters."""

import math

from django.template import Library

from search.dimensions import spelled

register = Library()
register.filter(spelled)


@register.filter
def score(value: float | None) -> str:
    return "\N{EN DASH}" if value is None else f"{value:.4f}"


@register.filter
def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


@register.filter
def words(name: str) -> str:
    special = {"roc_auc": "ROC-AUC", "f1_micro": "micro-F1", "rmse": "RMSE", "mae": "MAE"}
    special["lr"] = "learning rate"
    return special.get(name, name.replace("_", " ").replace("-", " "))


@register.filter
def roughly(seconds: float) -> str:
    """An estimate, without the digits that would claim too much."""
    unit, name = next((u, n) for u, n in ((3600, "h"), (60, "min"), (0, "s")) if seconds >= 1.5 * u)
    count = seconds / (unit or 1)
    return f"{max(1, round(count) if count < 10 else 5 * round(count / 5)):,} {name}"


@register.filter
def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


@register.filter
def size(count: float) -> str:
    """Of bytes, in the units that quotas are set in."""
    if count == math.inf:
        return "no limit"
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"


@register.filter
def limit(count: float) -> str:
    return "no limit" if count == math.inf else f"{count:,.0f}"
