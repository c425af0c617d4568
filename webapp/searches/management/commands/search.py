import json
import shutil
import signal
import sys
import time
from argparse import ArgumentParser
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from tqdm import tqdm

from models_zoo import spaces
from search import SpaceError
from search.dimensions import spelled
from webapp import commands, storage
from webapp.datasets import services as datasets
from webapp.datasets.arguments import add_data_arguments, read_data
from webapp.errors import Refusal
from webapp.filters import score
from webapp.jobs.devices import Device
from webapp.jobs.slots import Slots
from webapp.searches import leftovers, services, summary
from webapp.searches.local import run_here
from webapp.searches.models import Search
from webapp.searches.plan import Plan

REDRAW, REDRAW_IN_A_LOG = 0.5, 15


class Command(commands.Command):
    help = "Runs a whole search. It needs no server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_data_arguments(parser)
        parser.add_argument("--space", default="default", metavar="NAME_OR_FILE")
        parser.add_argument("--strategy", default=Plan.strategy, metavar="NAME")
        parser.add_argument(
            "--trials",
            type=trials,
            default=Plan.trials,
            metavar="N",
            help="or all, until the time limit",
        )
        parser.add_argument("--time-limit", type=float, metavar="SECONDS")
        parser.add_argument("--seed", type=int, default=Plan.seed, metavar="N")
        parser.add_argument("--halving", action="store_true", help="successive halving")
        parser.add_argument("--share", type=float, help="of the space, fully trained, for random")
        parser.add_argument("--concurrency", type=int, metavar="N", help="trials at once")
        parser.add_argument("--epochs", type=int, nargs=2, metavar=("WARMUP", "FULL"))
        parser.add_argument("--max-parameters", type=int, metavar="N")
        parser.add_argument("--max-latency", type=float, metavar="MILLISECONDS")
        parser.add_argument(
            "--no-past", action="store_false", dest="past", help="ignore the priors"
        )
        parser.add_argument(
            "--single", type=Path, metavar="single.zip", help="the best checkpoint alone"
        )
        parser.add_argument("--device", help="cpu or cuda:N (default: the first GPU, if any)")
        parser.add_argument("--out", type=Path, metavar="model.zip")

    def handle(self, out: Path | None, single: Path | None, **options: Any) -> None:
        began = time.monotonic()
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so as to tidy up
        for path in filter(None, (out, single)):
            commands.check_output(path, inputs=[options["path"]])
        if out and single and out.resolve() == single.resolve():
            raise Refusal("--out and --single must name different files.")
        given = {field.name: options[field.name] for field in fields(Plan) if field.name in options}
        plan = replace(Plan(**given), space=_space(options["space"]))
        device = Device.named(options["device"])
        # Started first, the training processes import torch while the data is read.
        slots = Slots(replace(device, slots=min(device.slots, plan.concurrency_for(device.slots))))
        data = read_data(options)
        plan.checked_space(data.kind)
        commands.migrate()
        dataset = datasets.adopt(None, options["path"].name, data)
        del data
        for warning in dataset.report["warnings"]:
            self.stderr.write(f"Warning: {warning}")
        with leftovers.temporary(dataset):
            search = services.launch(dataset, plan, device.slots)
            _run(search, slots)
            result = summary.result(search) | {"seconds": round(time.monotonic() - began, 3)}
            result["model"] = str(self._keep(search, search.model, out))
            if single:
                self._keep(search, search.single or search.model, single)
        if sampled := result["sampled"]:
            self.stderr.write(
                f"{sampled} trials did not fit, and trained on sampled neighbourhoods."
            )
        self.stdout.write(json.dumps(result) if options["json"] else _in_words(result))

    def _keep(self, search: Search, name: str, out: Path | None) -> Path:
        kept = settings.HOME / "models" / f"search-{search.pk}-{name}"
        kept.parent.mkdir(mode=0o700, exist_ok=True)
        storage.copy_out(search.stored(name).name, kept)
        try:
            return Path(shutil.move(kept, out)) if out else kept
        except OSError as error:
            raise Refusal(f"Cannot write {out}: {error.strerror}. The model is {kept}.") from error


def trials(text: str) -> int | None:
    return None if text == "all" else int(text)


def _space(name_or_file: str) -> object:
    if name_or_file in spaces.PRESETS:
        return name_or_file
    if not Path(name_or_file).is_file():
        presets = ", ".join(spaces.PRESETS)
        raise SpaceError(f"The space '{name_or_file}' is neither a file nor one of {presets}.")
    return spaces.parse(Path(name_or_file).read_bytes())


def _run(search: Search, slots: Slots) -> None:
    layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    pause = REDRAW if sys.stderr.isatty() else REDRAW_IN_A_LOG
    with tqdm(total=1, bar_format=layout, smoothing=0) as bar:

        def redraw() -> None:
            if time.time() - bar.last_print_t > pause:
                search.refresh_from_db()
                best = search.ranked.values_list("score", flat=True).first()
                bar.set_postfix_str(f"{search.phase}, best {score(best)}", False)
                bar.n, bar.last_print_t = summary.Progress.of(search).share, time.time()
                bar.refresh()

        run_here(search, slots, redraw)
        bar.n = summary.Progress.of(search).share
    if search.error:
        raise Refusal(search.error)


def _in_words(result: dict[str, Any]) -> str:
    design = ", ".join(f"{name}={spelled(value)}" for name, value in result["design"].items())
    low, high = map(score, result["interval"])
    networks = f", an ensemble of {count}" if (count := len(result["members"])) > 1 else ""
    return (
        f"{result['metric']}: {score(result['test'])} on the test part ({low} to {high}), "
        f"{score(result['validation'])} on validation\n"
        f"verdict: {result['verdict']}\n"
        f"best design: {design}\n"
        f"trials: {result['trials']} ({result['failed']} failed) in {result['seconds']:.0f} s\n"
        f"model: {result['model']}{networks}"
    )
