from typing import Any

from django import forms

from models_zoo.datasets.catalogue import BENCHMARKS
from models_zoo.datasets.options import TASKS
from models_zoo.metrics import METRICS
from webapp.datasets.models import Dataset
from webapp.filters import words
from webapp.uploads import SeveralFiles

SPLITS = {"random": "Random", "scaffold": "By scaffold", "given": "The data set's own"}
COLUMN_OPTIONS = {
    "target": ("Target", "Tick several to predict them together."),
    "feature": ("Features", "With none ticked: every column of a graph, and none of a molecule's."),
    "ends": ("The two ends of an edge", ""),
    "id": ("Id", ""),
    "smiles": ("SMILES", ""),
    "graph": ("Graph", ""),
}
SEVERAL = ("target", "feature", "ends")


class SplitForm(forms.Form):
    split = forms.ChoiceField(required=False, choices=[("", "Default"), *SPLITS.items()])
    split_file = forms.FileField(
        label="Or a split file",
        required=False,
        help_text="A CSV with the header id,split or position,split.",
    )
    task = forms.ChoiceField(
        required=False, choices=[("", "By the target"), *((t, t.capitalize()) for t in TASKS)]
    )
    metric = forms.ChoiceField(
        required=False,
        choices=[("", "Default for the task"), *((name, words(name)) for name in METRICS)],
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.label_suffix = ""

    @property
    def options(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if "file" not in name}


class UploadForm(SplitForm):
    file = forms.Field(
        label="Data",
        widget=SeveralFiles,
        error_messages={"required": "Choose a file."},
        help_text="Tables of nodes and edges, SMILES, SDF, GraphML, GML, GEXF, images in a folder "
        "for each class, or a benchmark's own files. Several at once, or an archive.",
    )


class BenchmarkForm(forms.Form):
    benchmark = forms.ChoiceField(choices=[(name, name) for name in BENCHMARKS], label_suffix="")


class OptionsForm(SplitForm):
    """Offers the columns that reading has found, if it has come that far."""

    def __init__(self, dataset: Dataset, *posted: Any) -> None:
        super().__init__(*posted, initial=dataset.options)
        level = dataset.report.get("task", "").partition("-")[0]
        own = [
            column["name"] for column in dataset.columns if column["owner"] == level or not level
        ]
        own = own if len(own) > 1 else []
        for name in ("target", "id") if own else ():
            self.fields[name] = _column_field(name, own, dataset.options.get(name))
        if own or len(dataset.columns) > 1:
            names = [column["name"] for column in dataset.columns]
            self.fields["feature"] = _column_field("feature", names, dataset.options.get("feature"))
        splits = {"": "The uploaded split file" if dataset.split_file else "Default"}
        splits |= {name: SPLITS[name] for name in dataset.report.get("splits") or SPLITS}
        splits |= {f"group:{name}": f"Keep each {name} together" for name in own}
        splits |= {f"time:{name}": f"Test on the latest {name}" for name in own}
        self.fields["split"] = forms.ChoiceField(required=False, choices=splits.items())

    @property
    def column_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in COLUMN_OPTIONS if name in self.fields]


class AnswerForm(forms.Form):
    """The one option that reading has asked for."""

    def __init__(self, question: dict[str, Any], *posted: Any) -> None:
        super().__init__(*posted)
        self.label_suffix = ""
        option = question["option"]
        self.fields[option] = _column_field(option, question["candidates"])
        self.fields[option].required = option != "feature"

    @property
    def options(self) -> dict[str, Any]:
        return self.cleaned_data


def _column_field(option: str, names: list[str], chosen: list[str] | str | None = None) -> Any:
    """What was chosen may be spelled otherwise than the column, and must not get lost."""
    label, hint = COLUMN_OPTIONS[option]
    listed = [*names, *([chosen] if isinstance(chosen, str) else chosen or [])]
    choices = [(name, name) for name in dict.fromkeys(listed) if name]
    if option in SEVERAL:
        widget = forms.CheckboxSelectMultiple({"class": "ticks"})
        return forms.MultipleChoiceField(
            label=label, help_text=hint, choices=choices, required=False, widget=widget
        )
    return forms.ChoiceField(label=label, choices=[("", "Default"), *choices], required=False)
