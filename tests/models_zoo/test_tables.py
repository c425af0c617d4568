"""A table as people save it reads as the clean one."""

import gzip

import numpy as np
import pandas as pd
import pytest

from models_zoo import DataError
from models_zoo.datasets import archive, tables
from models_zoo.datasets.tables import values

CLEAN = "id,name,size,label\n007,Zoë,1.5,a\n8,Al Bo,-2.25,b\n9,Cy,,a\n10,Di,1234.5,b\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)


def table_in(path, content=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with archive.opened(path) as files:
        return tables.tables_in(files)[0]


def assert_clean(table):
    assert len(table.columns) == 4
    assert table[table.find("id")].to_pylist() == ["007", "8", "9", "10"]
    assert table[table.find("name")].to_pylist() == ["Zoë", "Al Bo", "Cy", "Di"]
    sizes = values.numbers(table, table.find("size"))
    np.testing.assert_array_equal(sizes, [1.5, -2.25, np.nan, 1234.5])


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "grouped digits": SEMICOLONS.replace("1234", "1.234"),
    "quoted grouping": CLEAN.replace("1234.5", '"1,234.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "short rows": CLEAN.replace("Cy,,a", "Cy"),
    "spaces before quotes": CLEAN.replace("Al Bo", ' "Al Bo"'),
    "capitals": f"{HEADER.upper()}\n{BODY}",
    "blank rows": CLEAN.replace("\n", "\r\n\r\n") + ",,,\n",
    "old Mac": CLEAN.replace("\n", "\r"),
    "a title": "Survey of 2026, part one\n\n" + CLEAN,
    "a padded title": "Survey,,,\n,,,\nExported,2026-01-01,,\n" + CLEAN,
    "comments": "# made by hand\n# really\n" + CLEAN,
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "a repeated header": CLEAN.replace("9,Cy", f"{HEADER}\n9,Cy"),
    "a total": CLEAN + "Total,,1233.75,\n",
    "words for missing": CLEAN.replace("Cy,", "Cy,N/A"),
    "a typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("how", SAVED)
def test_text_is_read_however_it_was_saved(tmp_path, how):
    assert_clean(table_in(tmp_path / "t.csv", SAVED[how]))


def test_utf_8_is_never_taken_for_another_encoding(tmp_path):
    table = table_in(tmp_path / "t.csv", "id,split\n0,Soë Gémé-Siçvömä\n" + "1,train\n" * 60)
    assert table["split"][0].as_py() == "Soë Gémé-Siçvömä"


def test_other_containers_hold_the_same_table(tmp_path):
    assert_clean(table_in(tmp_path / "t.csv.gz", gzip.compress(CLEAN.encode())))
    frame = pd.read_csv(tmp_path / "t.csv.gz", dtype={"id": str})
    frame.to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame([["A title"]]).to_excel(book, header=False, index=False)
        frame.to_excel(book, startrow=2, startcol=1, index=False)
    assert_clean(table_in(tmp_path / "t.parquet"))
    assert_clean(table_in(tmp_path / "t.xlsx"))


@pytest.mark.parametrize(
    "title", ["Assay results, batch 3\n", "Assay,March\n", "Exported:,2026-01-01\nBy:,me\n"]
)
def test_a_title_may_be_as_wide_as_a_narrow_table(tmp_path, title):
    table = table_in(tmp_path / "t.csv", f"{title}smiles,active\nCCO,yes\nCCN,no\n")
    assert table["smiles"].to_pylist() == ["CCO", "CCN"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    table = table_in(tmp_path / "t.csv", "# note\nTitle\n\n" + CLEAN.replace("b\n", "b\n\n", 1))
    assert table.rows.tolist() == [5, 6, 8, 9]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,size\na,"1,234"\nb,"2,500"\nc,7\n', "row 2, column 'size': it is unclear which mark"),
        ("id,size\na,1,5\nb,2,5\n", "row 2: there are more cells"),
        ("id,size\n" + "a,1.5\n" * 300 + "b,1,2,3\n", "row 302: there are more cells"),
        (CLEAN.replace("-2.25", "about 2"), "row 3, column 'size': 'about 2' is not a number"),
        (CLEAN.replace("Cy", '"Cy'), "quote is never closed"),
        (CLEAN.replace(",b", ',"b', 1), "row 3: a quote is never closed"),
        ("\n \n", "is empty"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(tmp_path, content, cause):
    with pytest.raises(DataError, match=cause):
        values.numbers(table_in(tmp_path / "t.csv", content), "size")


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "2", "", "NA"], "number"),
        (["1", "2", "1", "other"], "category"),
        ([f"{n}.5" for n in range(9)] + [">10"], "number"),
        (["Ann", "Bo", "Cy"], "text"),
        (["[1, 5]", "[]", "[2]"], "tags"),
        (["['a', 'b']", "['c']"], "tags"),
        (["[0, 1, 0]", "[1, 1, 0]"], "vector"),
        (["[0.5 1.]", "[2. 3.]"], "vector"),
        (["", "nan"], "empty"),
    ],
)
def test_a_columns_kind(cells, kind):
    assert values.kind_of(tables.Table.of("t", len(cells), {"x": cells}), "x") == kind
