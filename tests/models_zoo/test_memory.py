import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets.reading import read_dataset
from models_zoo.families.sampling import neighbourhood
from models_zoo.machine import main_memory
from models_zoo.run import Run
from models_zoo.training import Trainer
from search.course import Course
from tests.samples import node_arrays, write_npz

LAYERS = [{"convolution": name} for name in GraphBlueprint.settings()["convolution"].options] + [
    {"aggregation": "max"}
]
ON_ARCS = [{"convolution": "gine"}, {"convolution": "directed"}]


def trainer_on(tmp_path, nodes, **arrays):
    return Trainer(read_dataset(write_npz(tmp_path / "g.npz", **node_arrays(nodes) | arrays)))


class Tensors(TorchDispatchMode):
    """Notes the largest tensor, and runs out of memory above a limit."""

    def __init__(self, limit=np.inf):
        super().__init__()
        self.limit, self.largest = limit, 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        out = operation(*args, **kwargs or {})
        size = out.numel() if isinstance(out, torch.Tensor) else 0
        if size > self.limit:
            raise torch.OutOfMemoryError
        self.largest = max(self.largest, size)
        return out


@pytest.mark.parametrize("layer", [each for each in LAYERS if each not in ON_ARCS], ids=str)
def test_no_tensor_grows_with_edges_times_width(tmp_path, device, layer):
    rng = np.random.default_rng(0)
    edges = {"edges": rng.integers(120, size=(3000, 2)), "edge_features": rng.random((3000, 2))}
    trainer = trainer_on(tmp_path, 120, **edges)
    with Tensors() as seen:
        trainer.train(GraphBlueprint(layers=1, width=64, **layer), Course(1), 0)
    assert seen.largest <= 120 * 4 * 64


@pytest.mark.parametrize("layer", [{"aggregation": "sum"}, {"convolution": "gcn"}], ids=str)
def test_a_design_that_does_not_fit_learns_from_samples(tmp_path, layer):
    trainer, blueprint = trainer_on(tmp_path, 3000), GraphBlueprint(layers=2, width=16, **layer)
    share = 3 * trainer.family.whole_bytes(blueprint) / main_memory()
    whole, sampled = (
        trainer.train(blueprint, Course(30), 0),
        trainer.train(blueprint, Course(8), 0, share=share),
    )
    assert (whole.sampled, sampled.sampled) == (False, True)
    assert sampled.best.score > whole.best.score - 0.04


def test_running_out_of_memory_falls_back_on_samples(tmp_path):
    trainer = trainer_on(tmp_path, 3000)
    with Tensors(limit=3000 * 16):
        outcome = trainer.train(GraphBlueprint(layers=2, width=32), Course(3), 0)
    assert outcome.sampled
    assert len(outcome.best.hits) == 300
    assert outcome.best.score > 0.7


@pytest.mark.parametrize("layer", LAYERS, ids=str)
def test_a_sample_that_holds_the_whole_neighbourhood_is_exact(tmp_path, layer):
    ring = np.column_stack([np.arange(600), np.arange(1, 601) % 600])
    trainer = trainer_on(tmp_path, 600, edges=np.concatenate([ring, ring[::7] * 3 % 600]))
    family, blueprint, seeds = (
        trainer.family,
        GraphBlueprint(layers=1, **layer),
        np.array([300, 21]),
    )
    network = Run(trainer, blueprint, Course(1), 0).network.eval()
    nodes = neighbourhood(family.graphs.links, seeds, blueprint.hops, 256, np.random.default_rng(0))
    assert len(nodes) < 60
    sampled = network(*family.part(nodes), torch.arange(2))
    torch.testing.assert_close(sampled, network(*family.whole, torch.from_numpy(seeds)))
