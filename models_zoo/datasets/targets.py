"""From the target columns' text to classes or quantities."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa

from models_zoo.datasets.dataset import Targets
from models_zoo.datasets.options import TASKS, DataOptions
from models_zoo.datasets.tables import values
from models_zoo.datasets.tables.table import Table, as_cells
from models_zoo.errors import DataError, some
from models_zoo.metrics import METRICS

MAX_CLASSES = 10_000
LEAST_MEAN_CLASS = 5


def read_targets(table: Table, options: DataOptions, has_classes: bool) -> Targets:
    """Every column of the table is a target."""
    if options.task and options.task not in TASKS:
        raise DataError(f"The task is '{TASKS[0]}' or '{TASKS[1]}', not '{options.task}'.")
    kinds = {name: values.kind_of(table, name) for name in table.columns}
    if empty := [name for name, kind in kinds.items() if kind == "empty"]:
        raise DataError(f"The data has no labels in {some(empty)}.")
    if len(kinds) == 1 and set(kinds.values()) <= {"tags", "vector"}:
        return read_targets(_spread(table, *kinds.popitem()), options, has_classes)
    task = options.task or (METRICS[options.metric].task if options.metric in METRICS else "")
    if set(kinds.values()) != {"number"} and task != "regression":
        return _classes(table)
    numbers = np.column_stack([values.numbers(table, name) for name in kinds])
    for place, column in np.argwhere(abs(numbers) > 1e30)[:1]:
        raise DataError(f"{table.where(place, list(kinds)[column])}: the target is infinite.")
    known = numbers[~np.isnan(numbers)]
    if task == "classification" and not options.task and len(np.unique(known % 1)) > values.FEW:
        raise DataError(
            f"The metric '{options.metric}' is for classes, but the target is a quantity. "
            "Use rmse or mae."
        )
    if task == "regression" or not (task or _are_classes(known, len(kinds), has_classes)):
        return Targets(numbers, list(kinds), [])
    return _classes(table, numbers)


def _are_classes(known: np.ndarray, targets: int, has_classes: bool) -> bool:
    """Whole numbers are, if they are few, or if they number many well-filled classes in turn."""
    distinct = np.unique(known)
    if (distinct % 1).any() or targets > 1:
        return len(distinct) <= 2
    in_turn = distinct[0] in (-1, 0, 1) and len(distinct) > 0.95 * (np.ptp(distinct) + 1)
    is_filled = len(known) >= LEAST_MEAN_CLASS * len(distinct)
    return has_classes or len(distinct) <= values.FEW or (in_turn and is_filled)


def _classes(table: Table, numbers: np.ndarray | None = None) -> Targets:
    """In sorted order, so that the last of two, the positive one, is 1, true or yes."""
    names = list(table.columns)
    places, typed, spelled = values.spellings(pa.concat_arrays(list(table.columns.values())))
    keys: list[float] | list[str] = spelled
    if numbers is not None:
        keys = numbers.T.ravel()[np.unique(places, return_index=True)[1]].tolist()
    commonest: dict[float | str, str] = {}
    for place, _ in Counter(dict(enumerate(np.bincount(places)))).most_common():
        if keys[place] != "" and keys[place] == keys[place]:  # neither blank nor NaN
            commonest.setdefault(keys[place], typed[place])
    order = sorted(commonest, key=lambda key: key.casefold() if isinstance(key, str) else key)
    if len(order) > MAX_CLASSES:
        raise DataError(f"'{names[0]}' has more than {MAX_CLASSES:,} values, too many for classes.")
    if len(order) < 2:
        held = f"only one class, '{commonest[order[0]]}'" if order else "no labels"
        raise DataError(f"The data has {held}. A classifier needs at least two classes.")
    if len(names) > 1 and len(order) > 2:
        raise DataError(
            "Several targets must all be numbers, or all have the same two classes. "
            f"These have {some(commonest.values(), 8)}."
        )
    if numbers is None and len(order) == 2 and str(order[1]).endswith(str(order[0])):
        order.reverse()  # "inactive" denies "active"
    numbering = {key: number for number, key in enumerate(order)}
    found = np.array([numbering.get(key, np.nan) for key in keys], float)[places]
    return Targets(found.reshape(len(names), -1).T.copy(), names, [commonest[k] for k in order])


def _spread(table: Table, name: str, kind: str) -> Table:
    """A column of lists, as a column for each of their labels or places."""
    members, counts = values.items(table, name)
    rows, listed = np.repeat(np.arange(len(table)), counts), np.array(members[name].to_pylist())
    if kind == "vector":
        titles = [f"{name} {number + 1}" for number in range(counts.max())]
        columns = np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts)
    else:
        distinct, columns = np.unique(listed, return_inverse=True)
        titles = distinct.tolist()
    if not 0 < len(titles) <= MAX_CLASSES:
        raise DataError(f"The lists in '{name}' must hold from 1 to {MAX_CLASSES:,} labels.")
    grid = np.full((len(table), len(titles)), "", listed.dtype)
    if kind == "tags":
        grid[[cell.startswith("[") for cell in table[name].to_pylist()]] = "0"
    grid[rows, columns] = listed if kind == "vector" else "1"
    return replace(table, columns=dict(zip(titles, map(as_cells, grid.T), strict=True)))
