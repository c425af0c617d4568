"""The peer's data and training loop, on the same features and split as ours."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional as F
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

from benchmarks.pyg_model import Network
from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets import Dataset
from models_zoo.datasets.splits import TRAIN, VALID
from models_zoo.families.messages import MessageFamily
from models_zoo.metrics import METRICS


def as_pyg(family: MessageFamily, labels: np.ndarray) -> list[Data]:
    """One Data for each graph, with dense features, as PyG's own data sets have them."""
    graphs, links, found = family.graphs, family.graphs.links, []
    x = torch.tensor(csr_array(family.features).toarray())
    edge_index = torch.tensor(np.stack([links.indices, np.repeat(range(len(x)), links.degrees)]))
    edge_attr, y = torch.tensor(family.edge_features), torch.tensor(labels)
    for number, (first, end) in enumerate(zip(graphs.starts, graphs.starts[1:], strict=False)):
        arcs = slice(links.indptr[first], links.indptr[end])
        data = Data(x[first:end], edge_index[:, arcs].long() - int(first))
        data.edge_attr = edge_attr[arcs] if edge_attr.shape[1] else None
        data.y = y if graphs.level == "node" else y[number : number + 1]
        found.append(data)
    return found


class PygTrainer:
    def __init__(self, dataset: Dataset, family: MessageFamily) -> None:
        self.family, self.metric = family, METRICS[dataset.metric]
        self.parts = {part: dataset.part(part) for part in (TRAIN, VALID)}
        self.data = as_pyg(family, dataset.targets.strata)
        if family.graphs.level == "node":
            self.data[0].to(family.device)

    def start(self, blueprint: GraphBlueprint, epochs: int) -> None:
        self.blueprint = blueprint
        self.network = Network(blueprint, self.family.shape(blueprint)).to(self.family.device)
        self.optimiser = torch.optim.Adam(
            self.network.parameters(), blueprint.lr, weight_decay=blueprint.weight_decay
        )
        self.scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(self.optimiser, epochs)

    def epoch(self) -> float:
        self.network.train()
        for logits, labels in self._outputs(TRAIN):
            self.optimiser.zero_grad()
            F.cross_entropy(logits, labels).backward()
            self.optimiser.step()
        self.scheduler.step()
        self.network.eval()
        with torch.no_grad():
            logits, labels = map(torch.cat, zip(*self._outputs(VALID), strict=True))
        found = logits.cpu().double().softmax(dim=1).numpy()
        return self.metric.score(labels.cpu().numpy()[:, None], found[:, None])

    def _outputs(self, part: int) -> Iterator[tuple[Tensor, Tensor]]:
        if self.family.graphs.level == "node":
            nodes = self.family.tensor(self.parts[part])
            yield self.network(self.data[0], nodes), self.data[0].y[nodes]
            return
        graphs = [self.data[number] for number in self.parts[part]]
        for batch in DataLoader(graphs, self.blueprint.batch_size, shuffle=part == TRAIN):
            batch = batch.to(self.family.device)
            yield self.network(batch), batch.y
