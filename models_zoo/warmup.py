"""A tiny search that loads the optimiser and the layers' loops, so that a real trial need not.

The first one on a machine compiles the loops and caches them. `make install` runs it for that.
"""

from dataclasses import replace

import numpy as np
import torch

from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets import Dataset, Graphs
from models_zoo.datasets.dataset import Targets
from models_zoo.datasets.graphs import Attributes, Links
from models_zoo.datasets.splits import TRAIN, VALID
from models_zoo.runtime import keep_freed_memory, use_threads
from models_zoo.training import Trainer
from search import Space, Study
from search.course import Course


def warm_up(device: str, thoroughly: bool = False) -> None:
    use_threads(1)
    keep_freed_memory()
    torch.set_flush_denormal(True)  # decayed weights would slow some processors a hundredfold
    if torch.device(device).index is not None:
        torch.cuda.set_device(device)  # or the first GPU would get a context too
    nodes = np.arange(8)
    pairs = Graphs(
        level="graph",
        starts=np.arange(0, 9, 2),
        nodes=Attributes.of("node", 8, nodes[:, None]),
        links=Links.between(8, nodes[::2], nodes[1::2], Attributes.of("edge", 4, nodes[:4, None])),
    )
    targets = Targets(np.array([[0.0], [1], [0], [1]]), ["label"], ["0", "1"])
    split = np.array([TRAIN, TRAIN, VALID, VALID], np.int8)
    dataset = Dataset(pairs, np.array(list("abcd")), targets, split, "accuracy")
    designs = [GraphBlueprint(aggregation="max", pooling="edge"), GraphBlueprint(batch_norm=False)]
    rare = [GraphBlueprint(convolution=name, random_walks=True) for name in ("gat", "gated")]
    for blueprint in designs + rare * thoroughly:
        Trainer(dataset, device).train(replace(blueprint, layers=2, width=8), Course(1), seed=0)
    space = Space.from_dict({"dimensions": {"x": {"ordered": [1, 2, 3, 4]}}})
    for strategy in ["falcon", *["falcon-paper"] * thoroughly]:
        study = Study(space, strategy, budget=4)
        for score in range(4):
            study.tell(study.ask(), score)


if __name__ == "__main__":
    warm_up("cpu", thoroughly=True)
