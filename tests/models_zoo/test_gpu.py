"""What is meant for a GPU. The first two tests need none."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets.reading import read_dataset
from models_zoo.errors import OutOfMemory
from models_zoo.run import Run
from models_zoo.training import Trainer
from search.course import Course
from tests.models_zoo.conftest import needs_gpu
from tests.models_zoo.test_memory import LAYERS
from tests.samples import node_arrays, write_npz, write_tu

GPU = pytest.param("cuda", marks=needs_gpu)


@pytest.fixture
def nodes(tmp_path):
    return read_dataset(write_npz(tmp_path / "g.npz", **node_arrays(3000)))


class Waits(TorchDispatchMode):
    """Notes the operations whose result, or its size, the host would have to wait for."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(operation.tags):
            self.seen.add(operation)
        return operation(*args, **kwargs or {})


@pytest.mark.parametrize("device", ["as a gpu", GPU], indirect=True)
@pytest.mark.parametrize("layer", LAYERS, ids=str)
def test_an_epoch_never_waits_for_the_device(nodes, device, layer):
    run = Run(
        Trainer(nodes, device),
        GraphBlueprint(dropout=0.3, activation="prelu", **layer),
        Course(3),
        0,
    )
    run.review(1, run.learn())
    with Waits() as waits:
        run.learn()
        run.validate()
    assert not waits.seen


@pytest.mark.parametrize("device", ["cpu", GPU])
def test_bfloat16_scores_as_float32_does(nodes, device):
    def mean_score(trainer):
        blueprint = GraphBlueprint(layers=2, width=16, dropout=0.3)
        return np.mean([trainer.train(blueprint, Course(20), seed).best.score for seed in range(3)])

    reduced, full = (mean_score(Trainer(nodes, device, bfloat16)) for bfloat16 in (True, False))
    assert reduced == pytest.approx(full, abs=0.02)


@needs_gpu
@pytest.mark.parametrize("layer", LAYERS, ids=str)
def test_a_replayed_epoch_is_the_ordinary_one(nodes, layer):
    trainer = Trainer(nodes, "cuda")
    replayed, ordinary = (Run(trainer, GraphBlueprint(**layer), Course(6), 0) for _ in range(2))
    ordinary.replays = []
    for number in range(1, 7):
        ours, expected = (run.review(number, run.learn()) for run in (replayed, ordinary))
        assert ours.loss == pytest.approx(expected.loss, rel=0.02)
        assert ours.validation_loss == pytest.approx(expected.validation_loss, rel=0.02)
    assert all(replay.recording for replay in replayed.replays)


@needs_gpu
def test_running_out_of_memory_fails_one_design_and_frees_the_card(tmp_path):
    trainer = Trainer(read_dataset(write_tu(tmp_path / "g.zip")), "cuda")
    torch.cuda.set_per_process_memory_fraction(2**29 / torch.cuda.mem_get_info()[1])
    try:
        with pytest.raises(OutOfMemory):
            trainer.train(GraphBlueprint(width=4096, layers=2), Course(1), 0)
        assert torch.cuda.memory_allocated() < 2**27
        assert trainer.train(GraphBlueprint(), Course(1), 0).parameters
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
