"""GraphML and GEXF of any version. Values stay text, so a wrongly declared type does no harm."""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from models_zoo.datasets.archive import File
from models_zoo.datasets.readers.parts import Record, Records
from models_zoo.errors import DataError


def in_graphml(file: File) -> Iterator[Records]:
    names: Record = {}
    defaults: dict[str, Record] = {"node": {}, "edge": {}, "graph": {}}

    def record(tag: str, element: Element, *own: str) -> Record:
        data = element.iterfind("{*}data")
        given = {names.get(key := d.get("key", ""), key): d.text or "" for d in data if not len(d)}
        return defaults[tag] | given | {name: element.get(name, "") for name in own}

    nodes, edges, depth = [], [], 0
    for event, tag, element in _elements(file):
        depth += (tag == "graph") * (1 if event == "start" else -1)
        if event == "start":
            continue
        if tag == "key":
            name = names[element.get("id", "")] = element.get("attr.name") or element.get("id", "")
            for owner, known in defaults.items():
                default = element.findtext("{*}default")
                if default and element.get("for", "all") in (owner, "all"):
                    known[name] = default
        elif tag == "node":
            nodes.append(record(tag, element, "id"))
            element.clear()
        elif tag == "edge":
            edges.append(record(tag, element, "source", "target"))
            element.clear()
        elif tag == "graph" and not depth:  # a nested graph's nodes count as its parent's
            yield record(tag, element, "id"), nodes, edges
            nodes, edges = [], []


def in_gexf(file: File) -> Iterator[Records]:
    names: dict[str, Record] = {"node": {}, "edge": {}}
    defaults: dict[str, Record] = {"node": {}, "edge": {}}
    members: dict[str, list[Record]] = {"node": [], "edge": []}
    for event, tag, element in _elements(file):
        if event == "end" and tag == "attributes" and (owner := element.get("class", "")) in names:
            for declared in element:
                key = declared.get("id", "")
                names[owner][key] = declared.get("title") or key
                if default := declared.findtext("{*}default"):
                    defaults[owner][names[owner][key]] = default
        elif event == "end" and tag in members:
            given = {}
            for value in element.iterfind("{*}attvalues/{*}attvalue"):
                key = value.get("for") or value.get("id", "")
                given[names[tag].get(key, key)] = value.get("value", "")
            keys = {k: v for k, v in element.items() if k in ("id", "source", "target")}
            keys = keys if tag == "node" else keys | {"id": ""}
            members[tag].append(element.attrib | defaults[tag] | given | keys)
            element.clear()
    yield {}, members["node"], members["edge"]


def _elements(file: File) -> Iterator[tuple[str, str, Element]]:
    """Expat fetches no external entity, and limits what internal ones expand to."""
    try:
        with file.open() as stream:
            for event, element in ElementTree.iterparse(stream, ("start", "end")):
                yield event, element.tag.rpartition("}")[2], element
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise DataError(f"{file.name} is not well-formed XML: {error}") from error
