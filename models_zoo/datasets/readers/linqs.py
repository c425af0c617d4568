"""LINQS (Sen et al. 2008): NAME.content beside NAME.cites, or PubMed's .tab files."""

from dataclasses import replace

import numpy as np
import pandas as pd

from models_zoo.datasets.archive import File
from models_zoo.datasets.readers import network
from models_zoo.datasets.readers.parts import find_parts
from models_zoo.datasets.source import LABEL, Request, Source
from models_zoo.datasets.tables import delimited, values
from models_zoo.datasets.tables.table import Table
from models_zoo.errors import DataError

PLAIN = r"(?P<name>.+)\.(?P<part>content|cites)"
TAGGED = r"(?P<name>.+)\.(?P<part>NODE|DIRECTED)\.\w+\.tab"


def read(files: list[File], request: Request) -> Source | None:
    if parts := find_parts(files, PLAIN, ("content", "cites")):
        content, cites = (delimited.read(parts[p], has_header=False) for p in ("content", "cites"))
        if len(content.columns) < 2 or len(cites.columns) != 2:
            raise DataError("A .content row is an id, features and a class; a .cites row two ids.")
        key, *words, label = content.columns
        nodes = replace(content, columns={"id": content[key], LABEL: content[label]})
        features = np.array([values.numbers(content, w) for w in words]).reshape(-1, len(nodes)).T
    elif parts := find_parts(files, TAGGED, ("NODE", "DIRECTED")):
        try:
            nodes, features, cites = _tagged(parts["node"], parts["directed"])
        except (ValueError, IndexError, KeyError) as error:
            raise DataError(f"The .tab files are not in LINQS's layout: {error}") from error
    else:
        return None
    return network.with_features(cites, nodes, features, request)


def _tagged(papers: File, cites: File) -> tuple[Table, np.ndarray, Table]:
    """After two lines of declarations: `id name=value ...`, and `n paper:id | paper:id`."""
    _, declared, *rows = (line.split("\t") for line in papers.text().splitlines() if line)
    words = [entry.split(":")[1] for entry in declared if entry.startswith("numeric:")]
    records = [dict(entry.split("=", 1) for entry in row[1:] if entry) for row in rows]
    columns = {"id": [row[0] for row in rows], LABEL: [record.get(LABEL) for record in records]}
    features = pd.DataFrame(records, columns=words).astype(float).fillna(0).to_numpy()
    pairs = [line.split("\t")[1::2] for line in cites.text().splitlines()[2:] if line]
    ends = {str(n): [pair[n].partition(":")[2] for pair in pairs] for n in (0, 1)}
    return (
        Table.of(papers.name, len(rows), columns),
        features,
        Table.of(cites.name, len(pairs), ends),
    )
