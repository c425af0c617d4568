"""Planetoid's pickles (Yang et al. 2016)."""

import numpy as np
from scipy.sparse import csr_array, vstack

from models_zoo.datasets.archive import File
from models_zoo.datasets.graphs import Attributes, Graphs, Links
from models_zoo.datasets.readers import pickles
from models_zoo.datasets.readers.parts import checked_csr, find_parts, labelled
from models_zoo.datasets.source import Request, Source, numbered
from models_zoo.datasets.splits import TEST, TRAIN, UNLABELLED, UNUSED, VALID
from models_zoo.errors import DataError

PATTERN = r"ind\.(?P<name>.+?)\.(?P<part>x|y|tx|ty|allx|ally|graph|test\.index)"
REQUIRED = ("allx", "ally", "tx", "ty", "graph", "test.index")
GIVEN_VALIDATION = 500


def read(files: list[File], request: Request) -> Source | None:
    if not (parts := find_parts(files, PATTERN, REQUIRED)):
        return None
    try:
        return _assemble(parts)
    except DataError:
        raise
    except (ValueError, TypeError, AttributeError, LookupError, OverflowError) as error:
        raise DataError(f"The Planetoid files do not fit together: {error}") from error


def _assemble(parts: dict[str, File]) -> Source:
    known, held_out = _features(parts["allx"]), _features(parts["tx"])
    one_hot = np.concatenate([pickles.load(parts["ally"]), pickles.load(parts["ty"])])
    neighbours = pickles.load(parts["graph"])
    test = np.array(parts["test.index"].read().split(), np.int64)
    # The file's rows, by node. CiteSeer has nodes that only the graph knows of.
    places = np.concatenate([np.arange(known.shape[0]), test])
    count = max(len(neighbours), len(places))
    if len(np.unique(places)) < len(places) or not 0 <= places.min() <= places.max() < count:
        raise DataError(f"{parts['test.index'].name} lists a node twice, or one that is unknown.")
    placing = csr_array(
        (np.ones(len(places), np.float32), (places, np.arange(len(places)))), (count, len(places))
    )
    labels = np.full(count, UNLABELLED)
    labels[places] = np.where(one_hot.any(axis=1), one_hot.argmax(axis=1), UNLABELLED)
    arcs = np.array([(a, b) for a, ends in neighbours.items() for b in ends], np.int64)

    given = None
    if "y" in parts:
        given, trained = np.full(count, UNUSED, np.int8), len(pickles.load(parts["y"]))
        given[:trained], given[trained : trained + GIVEN_VALIDATION] = TRAIN, VALID
        given[test] = TEST
    features = placing @ vstack([known, held_out], format="csr")
    graph = Graphs.single(
        Attributes.of("node", count, features), Links.between(count, *arcs.reshape(-1, 2).T)
    )
    return labelled(graph, numbered(count), np.ma.masked_less(labels, 0), given=given)


def _features(file: File) -> csr_array:
    matrix = pickles.load(file)
    if isinstance(matrix, pickles.Sparse):
        state = vars(matrix)
        return checked_csr(file.name, *(state[k] for k in ("data", "indices", "indptr", "_shape")))
    return csr_array(np.asarray(matrix, np.float32))
