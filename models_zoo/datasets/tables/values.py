"""What a column's text stands for: numbers, categories or lists."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from models_zoo.datasets.dataset import Kind
from models_zoo.datasets.graphs import TAG_CODES, Indices
from models_zoo.datasets.tables.table import Table, as_numpy
from models_zoo.errors import DataError

MISSING_TEXT = r"^(?i:|nan|n/a|null|<na>|\?|#[a-z/0!?]+[!?]|#n/a)$"
MISSING_NUMBER = MISSING_TEXT + r"|^(?i:na|none|n\.?[ad]\.?|[-.\x{2013}\x{2014}])$"
_NUMBER = r"^[+-]?((\d+|[1-9]\d?\d?(GROUP\d\d\d)+)(MARK\d*)?|MARK\d+)([eE][+-]?\d+)?$"
WITH_POINT = _NUMBER.replace("GROUP", "[, ']").replace("MARK", r"\.")
WITH_COMMA = _NUMBER.replace("GROUP", "[. ']").replace("MARK", ",")
INFINITE = r"^[+-]?(?i:inf|infinity)$"
FEW = 20
"""Up to this many different values look like categories, whatever they are."""


def is_number(cell: str) -> bool:
    return bool(re.match(WITH_POINT, cell) or re.match(WITH_COMMA, cell))


def are_whole(numbers: NDArray[np.float64]) -> bool:
    return bool((numbers == numbers.round()).all())


def decimal_mark(cells: Iterable[str], delimiter: str) -> str:
    """By the cells that can be read in only one way. A semicolon is the custom of the comma."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    readings = [(bool(re.match(WITH_POINT, c)), bool(re.match(WITH_COMMA, c))) for c in marked]
    points, commas = readings.count((True, False)), readings.count((False, True))
    if points != commas:
        return "." if points > commas else ","
    return "," if delimiter == ";" and any("," in cell for cell in marked) else ""


def parsed(table: Table, name: str) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The numbers, NaN elsewhere, and which cells hold something else than a number or a blank."""
    cells = table[name]
    if table.decimal != ",":
        with suppress(pa.ArrowInvalid):
            return as_numpy(cells.cast(pa.float64())), np.zeros(len(cells), bool)
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "\N{MINUS SIGN}", "-")
    point, comma, infinite, missing = (
        _matching(cells, pattern) for pattern in (WITH_POINT, WITH_COMMA, INFINITE, MISSING_NUMBER)
    )
    lead = int((comma & ~point).sum() - (point & ~comma).sum())
    as_comma = lead > 0 or (lead == 0 and table.decimal == ",")
    read = comma if as_comma else point
    if lead == 0 and not table.decimal:
        read &= ~_matching(cells, ",")  # 1,234 may be either
    plain = pc.replace_substring_regex(cells, "[. '+]" if as_comma else "[, '+]", "")
    plain = pc.if_else(read | infinite, pc.replace_substring(plain, ",", "."), None)
    return as_numpy(plain.cast(pa.float64())), ~(read | infinite | missing)


def numbers(table: Table, name: str) -> NDArray[np.float64]:
    found, other = parsed(table, name)
    if other.any():
        place = int(other.argmax())
        cell, where = table[name][place].as_py()[:60], table.where(place, name)
        if is_number(cell):
            raise DataError(
                f"{where}: it is unclear which mark in '{cell}' is the decimal one. "
                "Write numbers with a decimal point, and without grouping."
            )
        raise DataError(f"{where}: '{cell}' is not a number. Correct it, or leave it blank.")
    return found


def kind_of(table: Table, name: str) -> Kind:
    """A column of numbers stays one despite a few slips, which are named when it is used."""
    found, other = parsed(table, name)
    known = found[~np.isnan(found)]
    if not other.any():
        return "number" if len(known) else "empty"
    rest = table[name].filter(other)
    if _matching(rest, r"^\[(?s:.*)\]$").all() and not len(known):
        return _list_kind(table, name)
    # Also "(1.5)", "1.5-", "<5" and "12%": silently, these would be taken for categories.
    numeric = len(known) + _matching(rest, r"^[(<>=~ +-]*\d[\d., ']*[)%-]?$").sum()
    distinct = len(np.unique(known)) + len(rest.unique())
    is_varied = distinct > FEW or not are_whole(known) or _matching(rest, r"\d,\d").all()
    if is_varied and numeric >= 0.8 * (len(known) + len(rest)):
        return "number"
    filled = len(known) + len(rest)
    is_prose = distinct == filled > 2 or (distinct > FEW and 2 * distinct > filled)
    return "text" if is_prose else "category"


def spellings(cells: pa.Array) -> tuple[Indices, list[str], list[str]]:
    """For each cell its place among the distinct ones, and those as typed and as compared.

    1, +1 and 1.0 compare equal, as do Yes and YES. A missing value compares as the empty string.
    """
    encoded = cells.dictionary_encode()
    typed, missing = encoded.dictionary.to_pylist(), _matching(encoded.dictionary, MISSING_TEXT)
    # R's word for missing, except among codes such as EU and US.
    if "NA" in typed and sum(bool(re.fullmatch("[A-Z]{2}", text)) for text in typed) == 1:
        missing[typed.index("NA")] = True
    keys = ["" if gone else _key(text) for text, gone in zip(typed, missing, strict=True)]
    return as_numpy(encoded.indices), typed, keys


def codes(cells: pa.Array, salt: str = "") -> NDArray[np.int64]:
    """A category's code depends on its name alone, so that it is the same in any file."""
    places, _, keys = spellings(cells)
    digests = b"".join(blake2b(f"{salt}{key}".encode(), digest_size=8).digest() for key in keys)
    return (np.frombuffer(digests, "<u8") % np.uint64(TAG_CODES)).astype(np.int64)[places]


def items(table: Table, name: str) -> tuple[Table, Indices]:
    """The members of each cell's list, as a table of their own, and how many each cell has."""
    blank = _matching(table[name], MISSING_NUMBER)
    inner = pc.utf8_trim(pc.if_else(blank, "", table[name]), "[] \n")
    has_commas = _matching(inner, r"[,'\"]").any()  # NumPy prints none
    lists = pc.split_pattern(inner, ",") if has_commas else pc.ascii_split_whitespace(inner)
    lists = pc.if_else(pc.equal(inner, ""), None, lists)
    counts = as_numpy(pc.list_value_length(lists).fill_null(0))
    members = {name: pc.utf8_trim(lists.flatten(), "\"' \n")}
    return Table(table.name, members, np.repeat(table.rows, counts)), counts


def _list_kind(table: Table, name: str) -> Kind:
    """Lists of whole numbers are sets of indices, unless they are all as long and repeat values."""
    members, counts = items(table, name)
    found, other = parsed(members, name)
    if other.any() or not len(found):
        return "tags"
    if not are_whole(found) or (found < 0).any():
        return "vector"
    if len(lengths := np.unique(counts[counts > 0])) > 1:
        return "tags"
    repeats = not np.diff(np.sort(found.reshape(-1, lengths[0]))).all()
    return "vector" if repeats else "tags"


def _key(text: str) -> str:
    if re.fullmatch(r"[+-]?(0|[1-9]\d*)([.,]0{1,2})?", text):
        return re.sub(r"^\+|[.,]0+$", "", text)
    text = unicodedata.normalize("NFKC", text)
    return text.casefold() if len(text) > 1 else text  # lone letters are symbols


def _matching(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return as_numpy(pc.match_substring_regex(cells, pattern)).copy()
