"""The model card."""

import re

from models_zoo.errors import some
from models_zoo.manifest import Manifest


def model_card(manifest: Manifest, parameters: int, has_onnx: bool) -> str:
    search, split = manifest.search, manifest.split
    design = "\n".join(f"| {k} | {_as_text(str(v))} |" for k, v in manifest.design.items())
    classes = f", as one of {len(manifest.labels)} classes" if manifest.labels else ""
    members = f"{len(manifest.members)} networks with " if manifest.companions else ""
    return f"""\
# A model of {manifest.task.replace("-", " ")} for {_as_text(search.data)}

FALCON AutoML chose it from {search.trials} designs ({search.strategy}, seed {search.seed}).
It has {members}{parameters:,} parameters,
and predicts {_as_text(some(manifest.targets, 20))}{classes}.

| part | examples | {manifest.metric} |
|---|---|---|
| training | {split["train"]:,} | |
| validation | {split["valid"]:,} | {manifest.validation:.4f} |
| test | {split["test"]:,} | {manifest.test:.4f} |

The validation score chose the model, so it flatters it. The test part was scored once, afterwards.
Expect that score only on data like the data it was trained on.
{_verdict(manifest)}
| dimension | value |
|---|---|
{design}

## Use

    falcon-automl predict model.zip NEW_DATA --out predictions.csv

or, in Python:

    import models_zoo
    models_zoo.load("model.zip").predict("NEW_DATA")
{_for_images(manifest, has_onnx)}"""


def _verdict(manifest: Manifest) -> str:
    if not (verdict := manifest.verdict):
        return ""
    low, high = verdict.interval
    return f"Its 95% interval is {low:.4f} to {high:.4f}. {verdict.sentence}\n"


def _for_images(manifest: Manifest, has_onnx: bool) -> str:
    if not (backbone := manifest.backbone):
        return ""
    notes, side = "", manifest.side
    if has_onnx:
        notes += (
            f"\n`model.onnx` takes `images`, uint8 of shape (N, {side}, {side}, 3):"
            " upright RGB, resized without cropping.\nIt gives `probabilities`, in the order of"
            " `labels` in manifest.json.\n"
        )
    if backbone.licence:
        notes += f"\nThe pretrained weights came under the licence {_as_text(backbone.licence)}.\n"
    return notes


def _as_text(name: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&|#!])", r"\\\1", " ".join(name.split()))
