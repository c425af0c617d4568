from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import models_zoo
from models_zoo.spreadsheet import write_csv
from webapp import commands
from webapp.jobs.devices import Device


class Command(commands.Command):
    help = "Predicts for new data with a downloaded model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model", type=Path, metavar="MODEL.zip")
        parser.add_argument("path", type=Path, help="an archive, a file or a folder")
        parser.add_argument("--out", type=Path, required=True, metavar="predictions.csv")
        parser.add_argument("--device", default="cpu", help="cpu (the default) or cuda:N")

    def handle(self, model: Path, path: Path, out: Path, device: str, **options: Any) -> None:
        commands.check_output(out, inputs=[model, path])
        with commands.progress_bar():
            predictions = models_zoo.load(model, Device.named(device).name).predict(path)
        write_csv(predictions, out)
        failed = sum(predictions["error"] != "")
        note = f", {failed:,} of them with an error" if failed else ""
        self.stderr.write(f"Wrote {len(predictions):,} rows to {out}{note}.", style_func=str)
