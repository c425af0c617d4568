from models_zoo import bundle
from models_zoo.blueprints import blueprint_type
from models_zoo.delivery import deliver
from models_zoo.manifest import Provenance
from models_zoo.training import Trainer


def delivered(dataset, design, folder, epochs):
    """Trains one design, and returns the path of its model.zip."""
    trainer = Trainer(dataset)
    outcome = trainer.train(blueprint_type(dataset.task).of(design), epochs, 0)
    search = Provenance(data="data", strategy="random", trials=1, seed=0)
    model = deliver(dataset, trainer, design, outcome.weights, outcome.best.score, search)
    bundle.write(model, folder / "model.zip")
    return folder / "model.zip"
