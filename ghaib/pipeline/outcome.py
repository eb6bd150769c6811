"""What became of one stage of a study."""

from dataclasses import dataclass, field
from typing import Literal

STAGES = ("audit", "corpora", "experiment", "stats", "report")

State = Literal["done", "unchanged", "skipped", "failed"]


@dataclass(frozen=True)
class Outcome:
    """`missing` holds its notes, such as what the stage had to go without and how to supply it."""

    stage: str
    state: State
    summary: str
    missing: list[str] = field(default_factory=list)
