"""Methods that weigh a space's choices by training one supernet."""

from models_zoo.one_shot.darts import DARTS
from models_zoo.one_shot.enas import ENAS

METHODS = {"darts": DARTS, "enas": ENAS}
