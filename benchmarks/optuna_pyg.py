"""What people use today: Optuna's TPE and median pruner round a plain PyG model.

It gets our features and split, and like us trains one trial on each core.
"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import optuna
import torch
from joblib import cpu_count
from optuna.storages.journal import JournalFileBackend, JournalStorage
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric import nn as pyg
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

from benchmarks.pyg_training import as_pyg
from models_zoo.datasets import Dataset
from models_zoo.datasets.splits import TEST, TRAIN, VALID
from models_zoo.families import family_for
from models_zoo.families.messages import MessageFamily
from models_zoo.metrics import METRICS, Array
from models_zoo.objectives import objective_for

TRIALS = 30
EPOCHS = {"node": (200, 50, 20), "graph": (100, 20, 10)}
"""At most; without a better validation score; and before the pruner may step in."""
NORMS = {"none": nn.Identity, "batch": nn.BatchNorm1d, "layer": nn.LayerNorm}
CONVOLUTIONS = {
    "gcn": lambda width: pyg.GCNConv(width, width),
    "sage": lambda width: pyg.SAGEConv(width, width),
    "gat": lambda width: pyg.GATConv(width, width // 4, heads=4),
    "gin": lambda width: pyg.GINConv(pyg.MLP([width] * 3)),
}


class Network(nn.Module):
    def __init__(self, trial: optuna.Trial, inputs: int, outputs: int, is_nodes: bool) -> None:
        super().__init__()
        choose = trial.suggest_categorical
        width = choose("width", (64, 128, 256) if is_nodes else (32, 64, 128))
        layers = trial.suggest_int("layers", *((1, 4) if is_nodes else (2, 5)))
        convolution = choose("convolution", ("gcn", "sage", "gat" if is_nodes else "gin"))
        norm, self.adds = choose("norm", list(NORMS)), choose("residual", (True, False))
        self.dropout = trial.suggest_float("dropout", 0, 0.7 if is_nodes else 0.5)
        self.readout = (
            None
            if is_nodes
            else pyg.resolver.aggregation_resolver(choose("readout", ("sum", "mean")))
        )
        self.first = nn.Linear(inputs, width)
        self.convolutions = nn.ModuleList(CONVOLUTIONS[convolution](width) for _ in range(layers))
        self.norms = nn.ModuleList(NORMS[norm](width) for _ in range(layers))
        self.head = pyg.MLP([*[width] * (1 if is_nodes else 2), outputs], norm=None)

    def forward(self, data: Data) -> Tensor:
        x = F.dropout(self.first(data.x), self.dropout, self.training)
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            out = norm(convolution(x, data.edge_index)).relu()
            out = F.dropout(out, self.dropout, self.training)
            x = x + out if self.adds else out
        return self.head(self.readout(x, data.batch) if self.readout else x)


class Objective:
    def __init__(self, dataset: Dataset) -> None:
        self.parts = {part: dataset.part(part) for part in (TRAIN, VALID, TEST)}
        self.level, self.answers = dataset.inputs.level, dataset.targets.values
        self.metric, training = METRICS[dataset.metric], self.parts[TRAIN]
        classes = len(dataset.targets.classes)
        self.task = objective_for(self.answers[training], classes, dataset.metric)
        family = family_for(self.level).fitted(dataset.inputs, training, 1, torch.device("cpu"))
        assert isinstance(family, MessageFamily)
        self.data = as_pyg(family, self.task.encode(self.answers))

    def __call__(self, trial: optuna.Trial) -> float:
        inputs, (epochs, patience, _) = self.data[0].num_features, EPOCHS[self.level]
        network = Network(trial, inputs, self.task.outputs, self.level == "node")
        lr = trial.suggest_float("lr", 1e-3, 3e-2 if self.level == "node" else 1e-2, log=True)
        decay = trial.suggest_float(
            "weight_decay", 1e-6, 1e-2 if self.level == "node" else 1e-3, log=True
        )
        optimiser = torch.optim.Adam(network.parameters(), lr, weight_decay=decay)
        best, best_epoch, weights = -np.inf, 0, {}
        for epoch in range(epochs):
            network.train()
            for logits, answers in self.batches(network, TRAIN):
                optimiser.zero_grad()
                self.task.loss(logits, answers).backward()
                optimiser.step()
            score = self.metric.score(self.answers[self.parts[VALID]], self.found(network, VALID))
            if (merit := self.metric.sign * score) > best:
                best, best_epoch, weights = merit, epoch, deepcopy(network.state_dict())
            trial.report(merit, epoch)
            if trial.should_prune():
                raise optuna.TrialPruned
            if epoch - best_epoch >= patience:
                break
        network.load_state_dict(weights)
        trial.set_user_attr("test outputs", self.found(network, TEST).tolist())
        return best

    def batches(self, network: Network, part: int) -> Iterator[tuple[Tensor, Tensor]]:
        if self.level == "node":
            yield network(self.data[0])[self.parts[part]], self.data[0].y[self.parts[part]]
            return
        graphs = [self.data[number] for number in self.parts[part]]
        for batch in DataLoader(graphs, 128, shuffle=part == TRAIN):
            yield network(batch), batch.y

    @torch.no_grad()
    def found(self, network: Network, part: int) -> Array:
        batches = self.batches(network.eval(), part)
        return self.task.decode(torch.cat([logits for logits, _ in batches]))


def search(dataset: Dataset, seed: int) -> Array:
    """The best trial's outputs for the test part."""
    cores = cpu_count()
    with TemporaryDirectory() as folder, ProcessPoolExecutor(cores, get_context("fork")) as pool:
        journal = Path(folder, "journal")
        study = optuna.create_study(
            storage=_storage(journal), study_name="peer", direction="maximize"
        )
        work = [pool.submit(_work, dataset, journal, cores * seed + n) for n in range(cores)]
        for each in work:
            each.result()
        return np.array(study.best_trial.user_attrs["test outputs"])


def _work(dataset: Dataset, journal: Path, seed: int) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    study = optuna.load_study(
        study_name="peer",
        storage=_storage(journal),
        sampler=optuna.samplers.TPESampler(seed=seed),
        pruner=optuna.pruners.MedianPruner(n_warmup_steps=EPOCHS[dataset.inputs.level][2]),
    )
    enough = optuna.study.MaxTrialsCallback(TRIALS, states=None)
    study.optimize(Objective(dataset), callbacks=[enough])


def _storage(journal: Path) -> JournalStorage:
    return JournalStorage(JournalFileBackend(str(journal)))
