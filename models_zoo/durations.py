"""About how long a search's training takes on a core of the benchmarks' machine. Needs no torch."""

from typing import Any

import numpy as np

from models_zoo.blueprints import GraphBlueprint
from models_zoo.blueprints.image import CELLS, ImageBlueprint
from search import Design, Space
from search.schedule import Schedule

SAMPLES = 40
MULTIPLICATIONS = 14e9
"""Of a design's cost, in a second."""
STEP_SECONDS = 0.0005
PIXELS = 1.1e6
"""Of images, in a second."""


def core_seconds(
    report: dict[str, Any], size: int, space: Space, schedule: Schedule, minds_cost: bool
) -> float:
    """`size` is that of the data's arrays in bytes, which tells how sparse its features are."""
    designs = map(space.decode, space.census.samples(np.random.default_rng(0), SAMPLES))
    epochs = [_epoch_seconds(report, size, design) for design in designs]
    epoch = np.quantile(epochs, 0.2) if minds_cost else np.mean(epochs)
    warmups = schedule.budget * schedule.warmup_epochs * schedule.kept
    warmups *= warmup_share(report, schedule)
    return float(epoch * (warmups + schedule.final_count * schedule.usual_full_epochs))


def warmup_share(report: dict[str, Any], schedule: Schedule) -> float:
    """How long an epoch of a warm-up takes beside a full one. Validation costs a third as much."""
    if not schedule.examples or report["task"].startswith("node"):
        return 1
    training, validation = report["split"]["train"], report["split"]["valid"] / 3
    return (min(schedule.examples, training) + validation) / (training + validation)


def _epoch_seconds(report: dict[str, Any], size: int, design: Design) -> float:
    level, examples = report["task"].partition("-")[0], report["split"]["train"]
    if level == "image":
        image = ImageBlueprint.of(design)
        largest = report["side"] * (1 if image.backbone == CELLS else 5)
        return examples * min(image.resolution or 224, largest) ** 2 / PIXELS
    graph = GraphBlueprint.of(design)
    steps = 1 if level == "node" else -(-examples // graph.batch_size)
    cost = graph.cost(level, report["nodes"], 2 * report["edges"], size / 4)
    return cost / MULTIPLICATIONS + steps * STEP_SECONDS
