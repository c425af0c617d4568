from models_zoo.errors import DataError, TrainingError
from search import SpaceError


class Refusal(Exception):
    """A request that the present state rules out. The message is written for the user."""


USER_ERRORS = (DataError, SpaceError, TrainingError, Refusal)
