"""Which design to try next, and for how long. No Django, no files, no notion of a data set."""

from search.dimensions import Design, SpaceError
from search.space import Space
from search.study import Study
from search.trial import Trial

__all__ = ["Design", "Space", "SpaceError", "Study", "Trial"]
