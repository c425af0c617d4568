"""All that a model needs beside its weights, and what is known of it."""

from pydantic import BaseModel, Field

from models_zoo.features import Featuriser
from search import Design

FORMAT_VERSION = 1


class Provenance(BaseModel):
    data: str
    strategy: str
    trials: int
    seed: int


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    task: str = Field(pattern="^(node|graph)-classification$")
    design: Design
    width: int = Field(ge=1)
    preprocessing: Featuriser
    labels: list[str] = Field(min_length=1)
    metric: str
    validation: float
    test: float | None = None
    split: dict[str, int]
    """The number of examples in each part."""
    search: Provenance
    versions: dict[str, str]

    @property
    def level(self) -> str:
        return self.task.partition("-")[0]
