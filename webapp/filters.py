"""Template filters."""

from django.template import Library

register = Library()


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
def spelled(value: object) -> str:
    """A design's value as a space file has it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


@register.filter
def words(name: str) -> str:
    special = {"roc_auc": "ROC-AUC", "f1_micro": "micro-F1", "rmse": "RMSE", "mae": "MAE"}
    return special.get(name, name.replace("_", " ").replace("-", " "))
