from models_zoo import bundle
from models_zoo.blueprints import blueprint_type
from models_zoo.delivery import deliver
from models_zoo.ensemble import Member
from models_zoo.manifest import Provenance
from models_zoo.training import Trainer
from search.course import Course


def delivered(dataset, design, folder, epochs):
    """Trains one design, and returns the path of its model.zip."""
    trainer = Trainer(dataset)
    outcome = trainer.train(blueprint_type(dataset.task).of(design), Course(epochs), 0)
    search = Provenance(data="data", strategy="random", trials=1, seed=0)
    members = [Member(0, design, outcome.weights)]
    (model,) = deliver(dataset, trainer, members, outcome.best.score, search, {})
    bundle.write(model, folder / "model.zip")
    return folder / "model.zip"
