"""Which of the instruments that may play are sure enough to be named, and which families."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from indexer.instruments.names import FAMILIES, INSTRUMENTS, VOICE
from indexer.instruments.network import WEIGHTS
from indexer.instruments.presence import Votes

BARS = WEIGHTS / "bars.json"  # made by `training.instruments`
NOTE, PASSAGE = "note", "passage"
LENGTHS = (NOTE, PASSAGE)
LONGEST_NOTE_ROWS = 9  # 2.3 s
# The bars are fitted to single passages. Some of a long item's would pass them by luck.
NAMING_QUANTILE = 0.5
FAMILY = "family"  # the key of the one bar that all families share
FAMILY_NAMES = tuple(name for name in dict.fromkeys(FAMILIES.values()) if name != VOICE)
_MEMBERS = np.array(list(FAMILIES.values()))[:, None] == FAMILY_NAMES

Bars = Mapping[str, Mapping[str, float]]  # by length, and then by each name that can be given


@dataclass(frozen=True, eq=False)
class Guess:
    probabilities: NDArray[np.floating]  # of `INSTRUMENTS`
    length: str

    @classmethod
    def of(cls, probabilities: NDArray[np.floating], votes: Votes) -> "Guess":
        is_note = not len(votes.row) or np.ptp(votes.row) < LONGEST_NOTE_ROWS
        return cls(probabilities[: len(INSTRUMENTS)], NOTE if is_note else PASSAGE)

    def instruments(self, bars: Bars) -> list[str]:
        scored = zip(INSTRUMENTS, self.probabilities, strict=True)
        return [name for name, score in scored if score >= bars[self.length].get(name, np.inf)]

    def family_scores(self, bars: Bars) -> NDArray[np.floating]:
        """Of `FAMILY_NAMES`; 0 if a member is named. Relatives that share the votes add up."""
        named = [FAMILIES[name] for name in self.instruments(bars)]
        return self.probabilities @ _MEMBERS * [name not in named for name in FAMILY_NAMES]

    def families(self, bars: Bars) -> list[str]:
        """Those that play, though none of their instruments can be named."""
        scored = zip(FAMILY_NAMES, self.family_scores(bars), strict=True)
        return [name for name, score in scored if score >= bars[self.length].get(FAMILY, np.inf)]


@cache
def shipped_bars() -> Bars:
    return json.loads(BARS.read_bytes())
