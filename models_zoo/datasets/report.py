"""What a user is told about a data set."""

from itertools import pairwise
from typing import Any

import numpy as np

from models_zoo.datasets.dataset import Dataset
from models_zoo.datasets.images import Images
from models_zoo.datasets.splits import PARTS, TRAIN, UNUSED
from models_zoo.errors import some

LISTED = 1000
"""Lists of skipped rows and duplicates end here; their counts do not."""
BINS = 24
MANY_CLASSES = 20


def report(dataset: Dataset) -> dict[str, Any]:
    targets, findings = dataset.targets, dataset.findings
    duplicates = _duplicates(dataset)
    found = {
        "task": dataset.task,
        "kind": dataset.kind,
        **_sizes(dataset),
        "examples": int(targets.labelled.sum()),
        "unlabelled": int(np.sum(~targets.labelled)) - len(findings.skipped),
        "classes": len(targets.classes),
        "skipped": len(findings.skipped),
        "duplicates": sum(len(group["ids"]) - 1 for group in duplicates),
        "metric": dataset.metric,
        "targets": targets.names,
        "split_name": findings.split,
        "split": {name: len(dataset.part(part)) for name, part in PARTS.items()},
        "splits": findings.splits,
        "class_counts": _class_counts(dataset),
        "columns": findings.columns,
        "histograms": _histograms(dataset),
        "skipped_rows": findings.skipped[:LISTED],
        "duplicate_groups": [group | {"ids": group["ids"][:20]} for group in duplicates[:LISTED]],
        "leaks": findings.leaks,
    }
    warnings = _example_warnings(dataset, found) + _leak_warnings(dataset, duplicates)
    return found | {"warnings": findings.warnings + warnings + _structure_warnings(dataset)}


def _sizes(dataset: Dataset) -> dict[str, int]:
    inputs, skipped = dataset.inputs, len(dataset.findings.skipped)
    if isinstance(inputs, Images):
        images = {"images": len(inputs) - skipped, "side": inputs.side}
        return images | {"graphs": 0, "nodes": 0, "edges": 0, "features": 3 * inputs.side**2}
    return {
        "graphs": len(inputs.starts) - 1 - skipped,
        "nodes": int(inputs.starts[-1]),
        "edges": len(inputs.links.indices) // 2,
        "features": inputs.nodes.width,
        "edge_features": inputs.links.attributes.width,
        "graph_features": inputs.extras.width if inputs.extras else 0,
    }


def _class_counts(dataset: Dataset) -> list[dict[str, Any]]:
    targets, rows = dataset.targets, []
    for name, column in zip(targets.names, targets.values.T, strict=True):
        known = ~np.isnan(column) & bool(targets.classes)
        counts = {
            title: np.bincount(
                column[known & (dataset.split == part)].astype(int), minlength=len(targets.classes)
            )
            for title, part in PARTS.items()
        }
        for number, label in enumerate(targets.classes):
            spelled = label if len(targets.names) == 1 else f"{name} = {label}"
            rows.append({"label": spelled} | {t: int(c[number]) for t, c in counts.items()})
    return rows


def _histograms(dataset: Dataset) -> list[dict[str, Any]]:
    inputs, targets, found = dataset.inputs, dataset.targets, []
    if not targets.classes:
        for name, column in zip(targets.names[:6], targets.values.T, strict=False):
            counts, edges = np.histogram(column[~np.isnan(column)], BINS)
            middles = ((edges[1:] + edges[:-1]) / 2).tolist()
            found.append({"of": name, "unit": "Examples", "x": middles, "y": counts.tolist()})
    if not isinstance(inputs, Images):
        found.append(_counted("Degree", "Nodes", inputs.links.degrees))
        if inputs.level == "graph":
            sizes = np.delete(
                np.diff(inputs.starts), [s["position"] for s in dataset.findings.skipped]
            )
            found.append(_counted("Nodes in a graph", "Graphs", sizes))
    return found


def _counted(of: str, unit: str, numbers: np.ndarray) -> dict[str, Any]:
    """The bins are equal, or each twice the last where the tail is long."""
    top = int(numbers.max(initial=0)) + 1
    if top > 10 * np.median(numbers) + BINS:
        edges = np.append(0, 2 ** np.arange(top.bit_length() + 1))
    else:
        step = -(-top // BINS)
        edges = np.arange(0, top + step, step)
    counts = np.histogram(numbers, edges)[0]
    names = [
        f"{low}" if high == low + 1 else f"{low}\N{EN DASH}{high - 1}"
        for low, high in pairwise(edges)
    ]
    first = int(np.argmax(counts > 0))
    return {"of": of, "unit": unit, "x": names[first:], "y": counts[first:].tolist()}


def _duplicates(dataset: Dataset) -> list[dict[str, Any]]:
    if (same := dataset.findings.identities) is None:
        return []
    labelled = np.flatnonzero(dataset.targets.labelled)
    repeated = labelled[np.bincount(same[labelled])[same[labelled]] > 1]
    repeated = repeated[np.argsort(same[repeated], kind="stable")]
    groups = (
        np.split(repeated, np.flatnonzero(np.diff(same[repeated])) + 1) if len(repeated) else []
    )
    return [
        {
            "ids": dataset.ids[group].tolist(),
            "conflict": bool(dataset.targets.vary_among(group).any()),
            "parted": len(set(dataset.split[group]) - {UNUSED}) > 1,
        }
        for group in sorted(groups, key=min)
    ]


def _noun(dataset: Dataset) -> str:
    return "molecule" if dataset.schema.molecules else dataset.inputs.level


def _example_warnings(dataset: Dataset, found: dict[str, Any]) -> list[str]:
    targets, noun, warnings = dataset.targets, _noun(dataset), []
    if skipped := dataset.findings.skipped:
        key = "id" if noun == "image" else "row"
        listed = some((f"{key} {each[key]}".removeprefix("id ") for each in skipped), 12)
        warnings.append(f"Left out, as they cannot be read ({len(skipped):,}): {listed}.")
    if unlabelled := found["unlabelled"]:
        warnings.append(f"{unlabelled:,} {noun}s have no label, and count in no score.")
    if unused := np.sum(targets.labelled & (dataset.split == UNUSED)):
        warnings.append(f"{unused:,} labelled {noun}s are in no part of the split.")
    if targets.classes and len(targets.names) == 1:
        names, strata = np.array(targets.classes), targets.strata
        sizes = np.bincount(strata[targets.labelled], minlength=len(names))
        if len(names) > MANY_CLASSES and all(map(str.isdecimal, names)):
            warnings.append(
                f"The target's {len(names):,} numbers are read as classes. "
                "If they are amounts, set the task to regression."
            )
        if len(rare := names[sizes < len(PARTS)]):
            warnings.append(f"Classes too small to be in every part of the split: {some(rare)}.")
        if len(unseen := np.delete(names, strata[dataset.split == TRAIN])):
            warnings.append(f"Classes that the training part lacks: {some(unseen)}.")
    return warnings


def _leak_warnings(dataset: Dataset, duplicates: list[dict[str, Any]]) -> list[str]:
    noun, warnings = _noun(dataset), []
    if duplicates:
        conflicts = sum(group["conflict"] for group in duplicates)
        warnings.append(
            f"{len(duplicates):,} {noun}s have duplicates, {conflicts:,} with conflicting labels."
        )
    if parted := sum(group["parted"] for group in duplicates):
        warnings.append(
            f"Suspected leak: this split has {parted:,} {noun}s in more than one part, which "
            "flatters the scores. The 'random' split keeps duplicates together."
        )
    for leak in dataset.findings.leaks:
        then = (
            "Unless it is known for new data too, leave it out."
            if leak["used"]
            else "It is left out, unless you choose it as a feature."
        )
        warnings.append(f"Suspected leak: '{leak['column']}' gives the target away. {then}")
    return warnings


def _structure_warnings(dataset: Dataset) -> list[str]:
    graphs, warnings = dataset.inputs, []
    if isinstance(graphs, Images):
        return []
    if graphs.nodes.is_empty:
        warnings.append("The nodes have no features, so features are made from their degrees.")
    if not len(graphs.links.indices):
        warnings.append("There are no edges.")
    if empty := np.sum(np.diff(graphs.starts) == 0) - len(dataset.findings.skipped):
        warnings.append(f"{empty:,} graphs have no nodes.")
    return warnings
