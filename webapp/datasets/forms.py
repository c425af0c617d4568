from typing import Any

from django import forms

from models_zoo.metrics import METRICS
from webapp.filters import words


class OptionsForm(forms.Form):
    split = forms.ChoiceField(
        label="Split",
        required=False,
        choices=[("", "Default: random"), ("given", "The data set's own")],
    )
    split_file = forms.FileField(
        label="Or a split file",
        required=False,
        help_text="A CSV with the header id,split or position,split.",
    )
    metric = forms.ChoiceField(
        label="Metric",
        required=False,
        choices=[("", "Default for the task"), *((name, words(name)) for name in METRICS)],
    )

    def __init__(self, *args: Any, has_split_file: bool = False, **options: Any) -> None:
        super().__init__(*args, **options)
        self.label_suffix = ""
        if has_split_file:
            split: Any = self.fields["split"]
            split.choices = [
                ("", "The uploaded split file"),
                ("random", "Random"),
                split.choices[1],
            ]

    @property
    def options(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("split", "metric")}


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class UploadForm(OptionsForm):
    file = forms.Field(
        label="Data",
        widget=SeveralFiles,
        error_messages={"required": "Choose a file."},
        help_text="Planetoid, TU or .npz: a zip or tar archive, or the files themselves.",
    )
