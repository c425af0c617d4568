"""All that a model needs beside its weights, and what is known of it."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from models_zoo.blueprints import Blueprint, blueprint_type
from models_zoo.datasets.dataset import Schema
from models_zoo.features import Featuriser
from models_zoo.objectives import Classification, Regression
from search import Design

FORMAT_VERSION = 3
"""Fields that a version adds have defaults, which are right for the versions before it."""


class Provenance(BaseModel):
    data: str
    strategy: str
    trials: int
    seed: int


@dataclass(frozen=True)
class Backbone:
    architecture: str
    resolution: Annotated[int, Field(ge=1, le=2048)]
    mean: list[float]
    std: list[float]
    licence: str = ""
    is_fixed: bool = False
    """Whether it takes no other resolution."""


class Companion(BaseModel):
    design: Design
    width: int = Field(ge=1)


class Verdict(BaseModel):
    interval: tuple[float, float]
    """Of the test score, at 95%."""
    baselines: dict[str, float]
    """Their test scores, the best first."""
    outcome: Literal["beats", "ties", "trails"]
    sentence: str


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    task: str = Field(pattern="^(node|graph|image)-(classification|regression)$")
    design: Design
    companions: list[Companion] = Field([], max_length=100)
    """An ensemble's further members."""
    reading: Schema = Schema()
    targets: list[str] = Field(["label"], min_length=1)
    labels: list[str]
    regression: Regression | None = None
    typical_errors: list[float | None] = []
    """In regression, each target's RMSE on the validation part, less the members' spread there."""
    width: int | None = Field(None, ge=1)
    preprocessing: Featuriser | None = None
    backbone: Backbone | None = None
    side: int = Field(0, ge=0, le=2048)
    """Of the squares that images are decoded into."""
    metric: str
    validation: float
    test: float | None = None
    verdict: Verdict | None = None
    split: dict[str, int]
    """The number of examples in each part."""
    search: Provenance
    versions: dict[str, str]

    @property
    def level(self) -> str:
        return self.task.partition("-")[0]

    @property
    def members(self) -> list[Self]:
        """Each as if it were the whole model."""
        return [self, *(self.model_copy(update=dict(each)) for each in self.companions)]

    @property
    def blueprint(self) -> Blueprint:
        return blueprint_type(self.task).of(self.design)

    @property
    def objective(self) -> Classification | Regression:
        return self.regression or Classification(len(self.targets), len(self.labels))
