import pytest

from models_zoo.spaces import presets_for
from webapp.searches.space_forms import FieldsForm, YamlForm, switched


def fields(task="graph", **entered):
    return FieldsForm(task, {f"space-{name}": value for name, value in entered.items()})


@pytest.mark.parametrize("task", ["node", "graph", "molecule"])
def test_a_preset_passes_through_both_editors_unchanged(task):
    for space in presets_for(task).values():
        form = switched(switched(FieldsForm.showing(task, space)))
        assert isinstance(form, FieldsForm)
        assert presets_for(task)[form.choice].to_dict() == space.to_dict()


def test_lists_ranges_and_rules_are_read_as_typed():
    form = fields(layers="4;2 8,", dropout="0,0.5", lr="1e-4 to 0.1 log", rules="layers>2\n")
    assert form.is_valid()
    assert form.choice == {
        "dimensions": {
            "layers": {"ordered": [2, 4, 8]},
            "dropout": {"ordered": [0, 0.5]},
            "lr": {"range": [0.0001, 0.1], "log": True},
        },
        "rules": [{"left": "layers", "op": ">", "right": 2}],
    }


def test_a_setting_is_varied_only_where_it_matters():
    form = fields(convolution=["general", "gcn"], aggregation=["mean", "max"], pool_loop="2, 4")
    assert form.is_valid()
    assert form.space.size == 3


@pytest.mark.parametrize(
    ("entered", "cause"),
    [
        ({}, "empty"),
        ({"layers": "two"}, "whole number"),
        ({"weight_decay": "0,001"}, "with a point"),
        ({"layers": "2", "rules": "deep"}, "not a rule"),
        ({"layers": "2", "rules": "layers > 2"}, "no design satisfies"),
    ],
)
def test_an_invalid_space_is_explained(entered, cause):
    assert cause in fields(**entered).errors.as_text()


def test_yaml_that_the_fields_cannot_hold_stays_yaml():
    text = "dimensions: {layers: {ordered: [2, 4]}, lr: {ordered: [1e-3], when: {layers: [4]}}}"
    form = switched(YamlForm("node", {"space-text": text}))
    assert isinstance(form, YamlForm)
    assert form.space.size == 2


@pytest.mark.parametrize("text", ["dimensions: [", "!!python/object/apply:os.getpid []"])
def test_bad_yaml_is_explained(text):
    assert "not valid YAML" in YamlForm("node", {"space-text": text}).errors.as_text()
