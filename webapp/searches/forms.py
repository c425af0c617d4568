from typing import Self

from django import forms
from django.http import QueryDict

from search.strategies import STRATEGIES
from webapp.searches.plan import MAX_PARAMETERS, MAX_SEED, MAX_TRIALS, Plan

USUAL, COMPARING = 4, 2


class LaunchForm(forms.Form):
    strategy = forms.ChoiceField(
        choices=[(name, entry.description) for name, entry in STRATEGIES.items()],
        initial=Plan.strategy,
    )
    trials = forms.IntegerField(
        min_value=1,
        max_value=MAX_TRIALS,
        initial=Plan.trials,
        required=False,
        help_text="Empty: as many as the time allows.",
    )
    minutes = forms.FloatField(label="Time limit in minutes", min_value=0.01, required=False)
    seed = forms.IntegerField(min_value=0, max_value=MAX_SEED, initial=Plan.seed)
    max_parameters = forms.IntegerField(
        label="Most parameters", min_value=1, max_value=MAX_PARAMETERS, required=False
    )
    max_latency = forms.FloatField(
        label="Longest prediction in milliseconds", min_value=0.001, required=False
    )
    afresh = forms.BooleanField(label="Learn from no earlier search", required=False)
    warmup_epochs = forms.IntegerField(
        label="Epochs of a warm-up", min_value=1, required=False, help_text="Empty: by the space."
    )
    full_epochs = forms.IntegerField(label="Epochs of full training", min_value=1, required=False)
    halving = forms.BooleanField(label="Successive halving, in place of warm-ups", required=False)
    percent = forms.FloatField(
        label="Bruteforce: per cent of the space",
        min_value=0.0001,
        max_value=100,
        required=False,
        help_text="For random search, in place of the trials. Each design is trained in full.",
    )
    rivals = forms.MultipleChoiceField(
        label="Rivals",
        choices=[(name, name) for name in STRATEGIES],
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "ticks"}),
    )
    repeats = forms.IntegerField(
        label="Repeats of each", min_value=1, required=False, help_text="Each with the next seed."
    )

    @classmethod
    def showing(cls, plan: Plan, data: QueryDict | None) -> Self:
        initial = vars(plan) | {"minutes": plan.time_limit and plan.time_limit / 60}
        initial["percent"] = plan.share and round(100 * plan.share, 4)
        initial["warmup_epochs"], initial["full_epochs"] = plan.epochs or (None, None)
        return cls(data, initial=initial, label_suffix="")

    def usual(self) -> list[forms.BoundField]:
        return list(self)[:USUAL]

    def rare(self) -> list[forms.BoundField]:
        return list(self)[USUAL:-COMPARING]

    def comparing(self) -> list[forms.BoundField]:
        return list(self)[-COMPARING:]

    def strategies(self) -> list[str]:
        return list(dict.fromkeys([self.cleaned_data["strategy"], *self.cleaned_data["rivals"]]))

    def plan(self, space: object) -> Plan:
        data = self.cleaned_data
        seconds = 60 * data["minutes"] if data["minutes"] else None
        epochs = data["warmup_epochs"], data["full_epochs"]
        same = ("strategy", "trials", "seed", "max_parameters", "max_latency", "halving")
        given = {name: data[name] for name in same}
        given["share"] = data["percent"] and data["percent"] / 100
        return Plan(space, time_limit=seconds, epochs=epochs, past=not data["afresh"], **given)
