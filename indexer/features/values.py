"""What an extractor may return. All times count from the recording's start, as played."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from indexer.pitch.track import PitchTrack


@dataclass(frozen=True, eq=False)
class Frames:
    """A value or a vector for each frame; frame `i` lies at `start_s + i * hop_s`."""

    values: NDArray[Any]  # shape (frames, ...)
    hop_s: float
    start_s: float = 0.0

    @property
    def duration_s(self) -> float:
        return len(self.values) * self.hop_s

    def between(self, start_s: float, end_s: float) -> "Frames":
        first, last = (
            round(min(max(time_s - self.start_s, 0), self.duration_s) / self.hop_s)
            for time_s in (start_s, end_s)
        )
        return Frames(self.values[first:last], self.hop_s, self.start_s + first * self.hop_s)


@dataclass(frozen=True, eq=False)
class Summary:
    """A description of a whole span."""

    values: Mapping[str, Any] = field(default_factory=dict)  # JSON, for people and for SQL
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # for searches and models


@dataclass(frozen=True)
class Muted:
    """An item's pitch track less some stretches. Only they are stored; it is read as a track."""

    spans_s: Sequence[Sequence[float]] = ()  # start and end

    def applied_to(self, track: PitchTrack) -> PitchTrack:
        hz = track.hz.copy()
        for span_s in self.spans_s:
            PitchTrack(hz, track.start_s).between(*span_s).hz[:] = 0
        return PitchTrack(hz, track.start_s)


Feature = PitchTrack | Frames | Summary


def cut_to_span(feature: Feature | None, start_s: float, end_s: float | None) -> Feature | None:
    if feature is None or isinstance(feature, Summary):
        return feature
    return feature.between(start_s, math.inf if end_s is None else end_s)
