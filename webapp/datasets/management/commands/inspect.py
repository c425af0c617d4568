import json
from argparse import ArgumentParser
from typing import Any

from models_zoo.datasets import report
from webapp import commands
from webapp.datasets.arguments import add_data_arguments, read_data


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
        found["split"] = ", ".join(f"{count} {part}" for part, count in found["split"].items())
        lines = (
            f"{name:<15}{value}" for name, value in found.items() if not isinstance(value, list)
        )
        return self.stdout.write("\n".join(lines))
