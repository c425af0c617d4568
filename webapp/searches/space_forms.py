"""Two editors of one space document: fields built from the models' settings, and YAML."""

from typing import Any

from django import forms
from django.http import QueryDict

from models_zoo import spaces
from models_zoo.blueprints import Blueprint, Setting, blueprint_type
from search import Space, SpaceError
from search.dimensions import spelled
from webapp.searches import space_text

Document = dict[str, Any]


class SpaceForm(forms.Form):
    """Once valid, it has `space`."""

    prefix = "space"
    mode: str
    space: Space

    def __init__(self, task: str, data: QueryDict | Document) -> None:
        super().__init__(data, label_suffix="")
        self.task = task

    def document(self) -> Document:
        raise NotImplementedError

    def clean(self) -> None:
        try:
            document = self.document()
            if not self.errors:
                self.space = spaces.space_for(self.task, document)
        except SpaceError as error:
            self.add_error(None, str(error))

    @property
    def choice(self) -> str | Document:
        return spaces.preset_or_document(self.task, self.space)


class YamlForm(SpaceForm):
    mode = "yaml"
    text = forms.CharField(
        label="YAML or JSON",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 16, "spellcheck": "false", "wrap": "off"}),
    )

    @classmethod
    def showing(cls, task: str, space: Space) -> "YamlForm":
        return cls(task, {"space-text": spaces.to_yaml(space.to_dict())})

    def document(self) -> Document:
        return spaces.parse(self.cleaned_data.get("text", ""))


class FieldsForm(SpaceForm):
    mode = "fields"

    def __init__(self, task: str, data: QueryDict | Document) -> None:
        super().__init__(task, data)
        self.settings = spaces.settings_for(task)
        for name, setting in self.settings.items():
            self.fields[name] = _field(setting, getattr(blueprint_type(task), name))
        self.fields["rules"] = forms.CharField(
            required=False,
            help_text="One a line, as in: pre_layers <= layers",
            widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        )

    @classmethod
    def showing(cls, task: str, space: Space) -> "FieldsForm":
        document, settings = space.to_dict(), spaces.settings_for(task)
        data: Document = {"space-rules": space_text.format_rules(document["rules"])}
        for dimension in space.dimensions:
            data[f"space-{dimension.name}"] = (
                list(map(spelled, dimension.values))
                if settings[dimension.name].options
                else space_text.format_numbers(dimension.to_dict())
            )
        return cls(task, data)

    def document(self) -> Document:
        dimensions: Document = {}
        for name, setting in self.settings.items():
            if (entered := self.cleaned_data.get(name)) and setting.options:
                dimensions[name] = {"choice": [o for o in setting.options if spelled(o) in entered]}
            elif entered and setting.is_text:
                dimensions[name] = {
                    "choice": list(filter(None, map(str.strip, entered.split(","))))
                }
            elif entered:
                try:
                    dimensions[name] = space_text.parse_numbers(entered, setting)
                except SpaceError as error:
                    self.add_error(name, str(error))
        rules = space_text.parse_rules(self.cleaned_data.get("rules", ""))
        return _where_they_matter(blueprint_type(self.task), dimensions, rules)


def _where_they_matter(
    blueprint: type[Blueprint], dimensions: Document, rules: list[Document]
) -> Document:
    """Make settings conditional, or the search would train one model under several names."""
    for name, (parent, matters) in blueprint.conditions.items():
        chosen = dimensions.get(parent, {"choice": [getattr(blueprint, parent)]})["choice"]
        relevant = list(filter(matters, chosen))
        if name in dimensions and not relevant:
            del dimensions[name]
            rules = [rule for rule in rules if name not in (rule["left"], rule["right"])]
        elif name in dimensions and relevant != chosen:
            dimensions[name]["when"] = {parent: relevant}
    return {"dimensions": dimensions, "rules": rules}


def _field(setting: Setting, default: object) -> forms.Field:
    common: Document = {"label": setting.label, "required": False, "help_text": setting.help}
    if setting.options:
        choices = [(spelled(option), spelled(option)) for option in setting.options]
        common["help_text"] = f"{setting.help} Default: {spelled(default)}.".strip()
        return forms.MultipleChoiceField(
            choices=choices, widget=forms.CheckboxSelectMultiple, **common
        )
    hint = "automatic" if default is None else str(default)
    return forms.CharField(widget=forms.TextInput({"placeholder": hint}), **common)


def posted(task: str, data: QueryDict) -> SpaceForm:
    return (YamlForm if data.get("mode") == "yaml" else FieldsForm)(task, data)


def showing(task: str, space: Space, mode: str = "fields") -> SpaceForm:
    """In that editor if it can express the space, and otherwise as YAML."""
    fields = FieldsForm.showing(task, space)
    if mode == "fields" and fields.is_valid() and fields.space.to_dict() == space.to_dict():
        return fields
    return YamlForm.showing(task, space)


def switched(form: SpaceForm) -> SpaceForm:
    """The other editor, unless that would lose something."""
    if not form.is_valid():
        return form
    other = showing(form.task, form.space, "yaml" if form.mode == "fields" else "fields")
    if other.mode != form.mode:
        return other
    form.add_error(None, "The fields cannot express this space, so it stays as YAML.")
    return form
