import json
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from models_zoo.datasets import report
from models_zoo.errors import some
from webapp import commands
from webapp.datasets.arguments import add_data_arguments, read_data

LISTED = 30


class Command(commands.Command):
    help = "Reads a data set as an upload is read, and prints its report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_data_arguments(parser)

    def handle(self, **options: Any) -> None:
        found = report(read_data(options))
        for warning in found["warnings"]:
            self.stderr.write(f"Warning: {warning}")
        if options["json"]:
            return self.stdout.write(json.dumps(found))
        return self.stdout.write("\n".join(_lines(found)))


def _lines(found: dict[str, Any]) -> Iterator[str]:
    def by_part(counts: dict[str, Any]) -> str:
        return ", ".join(f"{counts[part]} {part}" for part in found["split"])

    features = [column["name"] for column in found["columns"] if column["role"] == "feature"]
    facts = {name: value for name, value in found.items() if not isinstance(value, list | dict)}
    facts |= {"split": f"{facts.pop('split_name')}: {by_part(found['split'])}"}
    facts |= {"targets": some(found["targets"], 20), "feature columns": some(features, 20)}
    yield from (f"{name:<17}{value}" for name, value in facts.items() if value != "")
    sections = {
        "classes": [f"{row['label']}: {by_part(row)}" for row in found["class_counts"]],
        "skipped": [
            f"row {s['row']}, {s['id'][:60]}: {s['reason']}" for s in found["skipped_rows"]
        ],
        "duplicates": [
            some(group["ids"]) + " (conflicting labels)" * group["conflict"]
            for group in found["duplicate_groups"]
        ],
    }
    for histogram in found["histograms"]:
        top, bins = max(histogram["y"]) or 1, zip(histogram["x"], histogram["y"], strict=True)
        sections[f"{histogram['unit']} by {histogram['of']}".lower()] = [
            f"{x if isinstance(x, str) else f'{x:.3g}':>11} {y:>9} {'#' * round(40 * y / top)}"
            for x, y in bins
        ]
    for title, lines in sections.items():
        if lines:
            yield f"\n{title}"
            yield from (f"  {line}" for line in lines[:LISTED])
            yield from ["  ... (--json has more)"] * (len(lines) > LISTED)
