"""From a file to a data set to train on, or to examples to predict for."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_zoo.datasets import columns, leaks, progress, roles, split_file, splits, splitting
from models_zoo.datasets.dataset import Column, Dataset, Findings, Inputs, Schema, Targets
from models_zoo.datasets.identity import identities
from models_zoo.datasets.options import DataOptions
from models_zoo.datasets.readers import read_source, readable
from models_zoo.datasets.source import Request, Source
from models_zoo.datasets.tables import values
from models_zoo.datasets.targets import read_targets
from models_zoo.errors import DataError
from models_zoo.metrics import metric_for


@readable()
def read_dataset(
    path: Path, options: DataOptions | None = None, split_path: Path | None = None
) -> Dataset:
    options = options or DataOptions()
    request = Request(options)
    source = read_source(path, request)
    if len(source.errors) == len(source.ids):
        raise DataError(f"Nothing could be read. The first example: {source.errors[0]}")
    progress.announce("Checking and splitting")
    # What stands beside an example that cannot be read, such as a row of units, is not read either.
    whole = source
    if source.errors:
        places = np.arange(len(source.ids))
        places[list(source.errors)] = -1
        source = replace(source, table=source.table.take(places))

    split_name = "file" if split_path else options.split or source.default_split
    taken, given = splitting.split_column(source.table)
    source = source if given is None else replace(source, given=given)
    taken += splitting.column_of(split_name, source.table)
    chosen = [source.table.find(name) or name for name in (*options.feature, options.id)]
    target_names = roles.choose_targets(source, request, taken + chosen)
    id_name, id_warnings = roles.choose_id(whole, request, target_names + chosen)
    ids = _ids(whole, id_name)
    targets = read_targets(source.table.only(target_names), options, source.has_classes)
    if source.inputs.level == "image" and not targets.classes:
        raise DataError("Images can only be classified. Leave the task and the metric unset.")
    metric = metric_for(
        options.metric, source.inputs.level, len(targets.classes), len(targets.names)
    )

    # A column that the split goes by is a feature only if chosen.
    unavailable = [*target_names, id_name, *(name for name in taken if name not in chosen)]
    features = columns.choose(source, options.feature, unavailable)
    inputs, gap_warnings = columns.attach(source, features)
    same, seed = identities(source, inputs), options.split_seed
    if split_path:
        shares, given = splits.shares_for(inputs.level), split_file.read(split_path, ids)
        split = splits.completed(given, targets.strata, shares, seed, same)
    else:
        split = splitting.by_name(split_name, source, targets.strata, seed, same)
    splitting.check(split, split_name, targets, metric)

    found_leaks = _leaks(source, features, targets, split, are_chosen=bool(options.feature))
    if left_out := {(inputs.level, leak["column"]) for leak in found_leaks if not leak["used"]}:
        features = [column for column in features if (column.owner, column.name) not in left_out]
        inputs, gap_warnings = columns.attach(source, features)
    roles_by_name = dict.fromkeys(taken, "split") | dict.fromkeys(source.keys, "structure")
    roles_by_name |= {id_name: "id"} | dict.fromkeys(target_names, "target")
    findings = Findings(
        split=split_name,
        splits=splitting.available(source),
        columns=_described(source, features, roles_by_name),
        skipped=[
            {"position": n, "row": int(whole.table.rows[n]), "id": str(ids[n]), "reason": reason}
            for n, reason in source.errors.items()
        ],
        leaks=found_leaks,
        identities=same,
        smiles=source.smiles,
        warnings=source.warnings + id_warnings + gap_warnings,
    )
    smiles = "" if source.smiles is None else "".join(source.keys[:1])
    used = replace(options, split="", id=id_name, target=target_names, feature=[], smiles=smiles)
    schema = Schema(used, features, molecules=source.smiles is not None)
    return Dataset(inputs, ids, targets, split, metric, schema, findings)


@readable()
def read_like(
    path: Path, schema: Schema, level: str, side: int = 0
) -> tuple[Inputs, NDArray[np.str_], dict[int, str]]:
    """New examples for a model, their ids, and why any of them could not be read."""
    request = Request(schema.options, level, schema.molecules, side)
    source = read_source(path, request)
    wanted = "molecule" if schema.molecules else level
    if wanted != (found := source.inputs.level if source.smiles is None else "molecule"):
        raise DataError(f"The model predicts for {wanted}s, but this file holds {found}s.")
    known = [column.name for column in schema.features] + schema.options.target
    id_name = roles.choose_id(source, request, [source.table.find(name) or "" for name in known])[0]
    return columns.attach(source, schema.features)[0], _ids(source, id_name), source.errors


def _ids(source: Source, name: str) -> NDArray[np.str_]:
    return np.array(source.table[name].to_pylist(), object) if name else source.ids


def _leaks(
    source: Source, features: list[Column], targets: Targets, split: splits.Split, are_chosen: bool
) -> list[dict[str, Any]]:
    own = [column for column in features if column.owner == source.inputs.level]
    found = leaks.strengths(source.table, own, targets, np.flatnonzero(split == splits.TRAIN))
    return [
        {"column": name, "strength": round(told, 3), "used": are_chosen or told < leaks.CERTAIN}
        for name, told in found.items()
        if told >= leaks.SUSPECT
    ]


def _described(
    source: Source, features: list[Column], roles_by_name: dict[str, str]
) -> list[dict[str, str]]:
    kinds = {(column.owner, column.name): column.kind for column in features}
    by_owner = {(source.inputs.level, name): role for name, role in roles_by_name.items()}
    by_owner |= dict.fromkeys(kinds, "feature")
    return [
        {
            "name": name,
            "owner": owner,
            "kind": kinds.get((owner, name)) or values.kind_of(table, name),
            "role": by_owner.get((owner, name), "unused"),
        }
        for owner, table in columns.tables_of(source).items()
        for name in table.columns
    ]
