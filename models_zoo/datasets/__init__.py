"""Users' files, read into arrays and split. Needs no torch."""

from models_zoo.datasets.dataset import DataOptions, Dataset, read_dataset
from models_zoo.datasets.graphs import Graphs
from models_zoo.datasets.readers import read_graphs
from models_zoo.datasets.report import report

__all__ = ["DataOptions", "Dataset", "Graphs", "read_dataset", "read_graphs", "report"]
