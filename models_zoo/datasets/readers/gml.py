"""GML. NetworkX refuses much that real files hold: repeated edges, repeated labels, accents."""

import html
import re
from collections.abc import Iterator

from models_zoo.datasets.archive import File
from models_zoo.datasets.readers.parts import Record, Records
from models_zoo.errors import DataError

TOKEN = re.compile(r'#[^\n]*|"(?:[^"\\]++|\\"(?!\s)|\\)*+"|[\[\]]|[^\s\[\]"]+|"')


def graphs_in(file: File) -> Iterator[Records]:
    """Nested lists, such as `graphics`, are left out. A key given twice makes a list."""
    text, key = file.text(), ""
    opened: list[tuple[str, Record]] = [("", {})]
    members: dict[str, list[Record]] = {"node": [], "edge": []}
    for match in TOKEN.finditer(text):
        if (token := match[0]).startswith("#"):
            continue
        if token == "[" and key:
            opened.append((key.lower(), {}))
        elif token == "]" and not key and len(opened) > 1:
            kind, record = opened.pop()
            if len(opened) == 2 and kind in members:
                members[kind].append(record)
            elif len(opened) == 1 and kind == "graph":
                yield record, members["node"], members["edge"]
                members = {"node": [], "edge": []}
        elif token in '[]"' or (not key and token.startswith('"')):
            line = text.count("\n", 0, match.start()) + 1
            raise DataError(f"{file.name}, line {line}: {token[:60]} is out of place in GML.")
        elif key:
            record, value = opened[-1][1], html.unescape(token.strip('"'))
            record[key] = f"[{record[key].strip('[]')},{value}]" if key in record else value
        key = token if not key and token != "]" else ""
    if len(opened) > 1:
        raise DataError(f"{file.name} is cut short: a bracket is never closed.")
