"""The model card."""

import re

from models_zoo.manifest import Manifest


def model_card(manifest: Manifest, parameters: int) -> str:
    search, split = manifest.search, manifest.split
    design = "\n".join(f"| {name} | {value} |" for name, value in manifest.design.items())
    return f"""\
# A {manifest.level} classifier for {_as_text(search.data)}

FALCON AutoML chose it from {search.trials} designs ({search.strategy}, seed {search.seed}).
It has {parameters:,} parameters and a width of {manifest.width}, and tells \
{len(manifest.labels)} classes apart.

| part | examples | {manifest.metric} |
|---|---|---|
| training | {split["train"]:,} | |
| validation | {split["valid"]:,} | {manifest.validation:.4f} |
| test | {split["test"]:,} | {manifest.test:.4f} |

The validation score chose the model, so it flatters it. The test part was scored once, afterwards.
Expect that score only on data like the data it was trained on.

| dimension | value |
|---|---|
{design}

## Use

    falcon-automl predict model.zip NEW_DATA --out predictions.csv

or, in Python:

    import models_zoo
    models_zoo.load("model.zip").predict("NEW_DATA")
"""


def _as_text(name: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&|#!])", r"\\\1", " ".join(name.split()))
