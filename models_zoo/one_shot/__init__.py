"""Methods that weigh a space's choices by training one supernet."""

from models_zoo.one_shot.base import Method
from models_zoo.one_shot.darts import DARTS
from models_zoo.one_shot.enas import ENAS

METHODS: dict[str, type[Method]] = {"darts": DARTS, "enas": ENAS}
