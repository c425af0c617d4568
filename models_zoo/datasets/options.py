from dataclasses import dataclass, field

TASKS = ("classification", "regression")


@dataclass(frozen=True)
class DataOptions:
    """What a user may say about a file. Whatever is left empty is worked out, or asked for."""

    split: str = ""
    """The name of a split. Ignored where there is a split file."""
    split_seed: int = 0
    metric: str = ""
    task: str = ""
    target: list[str] = field(default_factory=list)
    feature: list[str] = field(default_factory=list)
    id: str = ""
    smiles: str = ""
    graph: str = ""
    """The column that says which graph a node or an edge belongs to."""
    ends: list[str] = field(default_factory=list)
    """The two columns of an edge table that name its nodes."""
