"""The split that a user names, made and checked."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from models_zoo.datasets import identity, roles, splits
from models_zoo.datasets.dataset import Targets
from models_zoo.datasets.graphs import Graphs, Indices
from models_zoo.datasets.source import Source
from models_zoo.datasets.splits import SPELLINGS, TEST, TRAIN, UNLABELLED, UNUSED, VALID, Split
from models_zoo.datasets.tables import values
from models_zoo.datasets.tables.table import Table, as_numpy
from models_zoo.errors import DataError, some
from models_zoo.metrics import METRICS


def split_column(table: Table) -> tuple[list[str], Split | None]:
    """The column in which a table has its own split, if there is one, and that split."""
    for name in table.named(roles.SPLIT_NAME):
        places, _, keys = values.spellings(table[name])
        if set(keys) <= {"", *SPELLINGS} and any(keys):
            return [name], np.array([SPELLINGS.get(key, UNUSED) for key in keys], np.int8)[places]
    return [], None


def available(source: Source) -> list[str]:
    offers = {"random": True, "scaffold": source.smiles is not None}
    return [name for name, on in (offers | {"given": source.given is not None}).items() if on]


def column_of(name: str, table: Table) -> list[str]:
    """The column that the split goes by, if any."""
    kind, _, column = name.partition(":")
    if kind not in ("group", "time"):
        return []
    if not (found := table.find(column)):
        raise DataError(
            f"There is no column '{column}' to split by, only {some(table.columns, 20)}."
        )
    return [found]


def by_name(name: str, source: Source, strata: Indices, seed: int, same: Indices | None) -> Split:
    """No split of our own making parts examples that are the same."""
    shares, column = splits.shares_for(source.inputs.level), column_of(name, source.table)
    if not column and name not in available(source):
        own = "This data set has no split of its own" if name == "given" else ""
        raise DataError(
            f"{own or f'The split {name!r} does not apply here'}. "
            f"Use {some(available(source))}, group:COLUMN, time:COLUMN or a file."
        )
    if name == "random":
        return splits.stratified(strata, shares, seed, same)
    if name == "given" and source.given is not None:
        return splits.completed(source.given, strata, shares, seed, same)
    if name == "scaffold" and isinstance(source.inputs, Graphs):
        return splits.grouped(strata, shares, seed, identity.scaffolds(source.inputs))
    table = source.table.only(column).take(np.where(strata == UNLABELLED, -1, range(len(strata))))
    places, _, keys = values.spellings(table[column[0]])
    for place in np.flatnonzero((np.array(keys) == "")[places] & (strata != UNLABELLED))[:1]:
        raise DataError(f"{table.where(place, column[0])}: the split needs a value here.")
    if name.startswith("group:"):
        groups = np.unique(keys, return_inverse=True)[1][places]
        return splits.grouped(strata, shares, seed, _joined(groups, same, strata != UNLABELLED))
    times = pd.Series(_times(table, column[0]))
    first_seen = times if same is None else times.groupby(same).transform("min")
    return splits.in_order(strata, shares, first_seen.to_numpy())


def check(split: Split, name: str, targets: Targets, metric: str) -> None:
    offer = "Add examples, or use a split file." if name == "random" else "Try the 'random' split."
    for part, title in {TRAIN: "training", VALID: "validation", TEST: "test"}.items():
        if not len(held := np.flatnonzero(split == part)):
            raise DataError(f"The {title} part of the split has no labelled example. {offer}")
        varies = targets.vary_among(held)
        if targets.classes and not varies.any() and (part != TEST or METRICS[metric].ranks):
            is_single = len(varies) == 1
            only = f", '{targets.classes[targets.strata[held[0]]]}'" if is_single else " a target"
            raise DataError(f"The {title} part of the split has only one class{only}. {offer}")
        if part == TRAIN and not varies.any():
            raise DataError("The target has the same value throughout the training part.")


def _joined(groups: Indices, same: Indices | None, labelled: np.ndarray) -> Indices:
    """Groups that share an example become one."""
    if same is None:
        return groups
    count = len(groups)
    ends = groups[labelled], count + same[labelled]
    shared = coo_array((np.ones(labelled.sum()), ends), shape=(2 * count, 2 * count))
    return connected_components(shared, directed=False)[1][groups]


def _times(table: Table, name: str) -> np.ndarray:
    """Numbers or dates. Day and month may come in either order, if only one fits every row."""
    numbers, other = values.parsed(table, name)
    if not other.any():
        return numbers
    cells = pd.Series(as_numpy(table[name])).where(other | ~np.isnan(numbers))
    first = cells.dropna().iloc[0]
    guessed = [pd.tseries.api.guess_datetime_format(first, dayfirst=d) for d in (False, True)]
    layouts = ["ISO8601", *(layout for layout in guessed if layout and "%Y-%d" not in layout)]
    readings = [pd.to_datetime(cells, format=f, errors="coerce", utc=True) for f in layouts]
    unread = [reading.isna() & cells.notna() for reading in readings]
    whole = [r.rank().to_numpy() for r, bad in zip(readings, unread, strict=True) if not bad.any()]
    if not whole:
        place = int(min(unread, key=np.sum).argmax())
        where = table.where(place, name)
        raise DataError(f"{where}: '{cells[place][:60]}' is no date. Write it as 2024-12-31.")
    if not unread[0].any() or np.array_equal(whole[0], whole[-1], equal_nan=True):
        return whole[0]
    raise DataError(
        f"In '{name}', dates such as '{first}' may have the day or the month first. "
        "Write them as 2024-12-31."
    )
