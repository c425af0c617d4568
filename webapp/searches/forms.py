from django import forms

from search.strategies import STRATEGIES
from webapp.searches.services import MAX_SEED, MAX_TRIALS, Plan


class LaunchForm(forms.Form):
    strategy = forms.ChoiceField(
        choices=[(name, entry.description) for name, entry in STRATEGIES.items()],
        initial=Plan.strategy,
    )
    trials = forms.IntegerField(min_value=1, max_value=MAX_TRIALS, initial=Plan.trials)
    minutes = forms.FloatField(label="Time limit in minutes", min_value=0.01, required=False)
    seed = forms.IntegerField(min_value=0, max_value=MAX_SEED, initial=Plan.seed)

    warmup_epochs = forms.IntegerField(
        label="Epochs of a warm-up", min_value=1, required=False, help_text="Empty: by the space."
    )
    full_epochs = forms.IntegerField(label="Epochs of full training", min_value=1, required=False)

    def plan(self, space: object) -> Plan:
        data = self.cleaned_data
        seconds = 60 * data["minutes"] if data["minutes"] else None
        epochs = data["warmup_epochs"], data["full_epochs"]
        return Plan(space, data["strategy"], data["trials"], data["seed"], seconds, epochs=epochs)
