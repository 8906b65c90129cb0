"""What the pipeline is given, and what it gives back."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from indexer.features.codec import StoredFeature
from indexer.features.reading import FileFacts
from indexer.sources.playback import MIX, SPEED, Channels, Playback

Features = Mapping[str, StoredFeature]
Labels = Mapping[str, Mapping[str, str]]  # Each feature's version and fingerprint.


@dataclass(frozen=True)
class Span:
    """An item, as the pipeline sees it; by default the whole recording."""

    item_id: str = ""
    start_s: float = 0.0
    end_s: float | None = None
    corrections: Mapping[str, Any] = field(default_factory=dict)
    features: Features = field(default_factory=dict)
    channels: Channels = MIX

    @property
    def playback(self) -> Playback:
        return Playback(float(self.corrections.get(SPEED, 1)), self.channels)

    @property
    def played_s(self) -> tuple[float, float | None]:
        speed = self.playback.speed
        return self.start_s / speed, self.end_s and self.end_s / speed


@dataclass(frozen=True)
class Job:
    """A recording, with whatever is already known of it."""

    path: Path | None  # None when the file is out of reach: its stored frames are then used.
    kind: str
    features: Features = field(default_factory=dict)
    spans: tuple[Span, ...] = (Span(),)
    reread: bool = False  # Read the file's facts even if no feature needs the file.
    by_tunes: bool = False  # Add a span for each tune of a file of several, named by its place.
    outdated: FileFacts | None = None  # Only bring these up to date, and compute no feature.
    stream: int | None = None  # The one that was chosen before, on which people have decided.


@dataclass(frozen=True)
class Analysis:
    facts: FileFacts | None  # None if the file was not read.
    features: Features
    item_features: Mapping[str, Features]
    complete: bool  # False if a stale feature needs a file that is out of reach.


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
