"""Users' files, read into arrays and split. Needs no torch.

The readers, in `reading`, are left out here: the web server does without their libraries.
"""

from models_zoo.datasets.dataset import Dataset
from models_zoo.datasets.graphs import Graphs
from models_zoo.datasets.images import Images
from models_zoo.datasets.options import DataOptions
from models_zoo.datasets.report import report

__all__ = ["DataOptions", "Dataset", "Graphs", "Images", "report"]
