"""How far a long job has come."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int = 0
    total: int = 0
    fraction: float | None = None  # Of the stage's estimated work; None where that is unknown.


OnProgress = Callable[[Progress], None] | None
