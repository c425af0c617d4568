"""CSV files in which users' text stays text."""

from pathlib import Path
from typing import TextIO

import pandas as pd

FORMULA = r"^(?![+-]?[\d.]*(?:[eE][+-]?\d+)?$)(?=[=+\-@\t\r])"
"""Where a spreadsheet would start a formula. Signed numbers, such as the label -1, are safe."""


def write_csv(table: pd.DataFrame, path: Path | TextIO) -> None:
    texts = table.select_dtypes(exclude="number")
    escaped = {
        name: texts[name].astype(object).str.replace(FORMULA, "'", regex=True) for name in texts
    }
    table.assign(**escaped).to_csv(path, index=False)
