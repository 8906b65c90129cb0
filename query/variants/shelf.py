"""Reads the outlines of stored items, and keeps the latest at hand."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product

from indexer.features.registry import INDEXED_MELODY
from indexer.features.values import Summary
from indexer.outline.extractors import OUTLINE
from indexer.outline.outline import Outline, outline
from indexer.pitch.track import PitchTrack
from indexer.store.database import Database
from indexer.store.features import load_for_index
from query.variants.measure import likeness

KEPT_OUTLINES = 20_000  # 100 MB of songs, or 500 MB of long works


class Shelf:
    """For one job, in one thread: it does not notice that an item has changed."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.outline = lru_cache(KEPT_OUTLINES)(self._load)

    def outlines(self, ids: Iterable[str]) -> dict[str, Outline]:
        """Of those that have one."""
        return {each: found for each in ids if (found := self.outline(each))}

    def melody(self, item_id: str) -> PitchTrack | None:
        track = load_for_index(self.database, item_id, INDEXED_MELODY)
        return track if isinstance(track, PitchTrack) else None

    def likenesses(self, firsts: Sequence[str], seconds: Sequence[str]) -> list[float]:
        """Of each of the first with each of the second."""
        own, others = self.outlines(firsts).values(), self.outlines(seconds).values()
        return likeness(list(product(own, others))).tolist()

    def _load(self, item_id: str) -> Outline | None:
        stored = load_for_index(self.database, item_id, OUTLINE.name)
        if stored is None and (track := self.melody(item_id)):
            stored = outline(track)  # An earlier release's archive has none until its next ingest.
        return Outline(**stored.arrays) if isinstance(stored, Summary) else None
