"""The songs nearest to an item or a file, and two songs side by side."""

import math
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from archive.catalogue.finding import find_item
from archive.catalogue.items import Item, items_overlapping
from archive.queries.answers import Answer, Match, check_top, name_similar
from archive.workspace import Workspace
from indexer.errors import FonesError, naming
from indexer.features.codec import decode
from indexer.features.pipeline import Job, Pipeline
from indexer.features.reading import kind_or_error
from indexer.features.registry import INDEXED_MELODY
from indexer.features.values import Feature, Summary
from indexer.melody.contour import contour_of
from indexer.melody.index import MelodyIndex, Part
from indexer.melody.segment import Segment
from indexer.melody.windows import SHORTEST_FRAMES
from indexer.pitch.extractor import PITCH
from indexer.pitch.track import PitchTrack, hz_to_cents
from indexer.store.database import Database
from indexer.store.features import load_feature
from query.similarity.overlay import Overlay, overlay
from query.similarity.search import Song, find_similar

_SUMMARIES = ("motifs", "tonal", "timbre", "instruments")


@dataclass(frozen=True)
class Comparison:
    first: Item
    match: Match  # The second song, as a match of the first.
    histograms: Overlay | None  # None unless both have a melody.

    def as_json(self) -> dict[str, Any]:
        named = {"id": self.first.id, "title": self.first.title}
        return {
            "first": named | {"source": self.first.source and str(self.first.source)},
            "second": {key: self.match.as_json()[key] for key in (*named, "source")},
            **{k: v for k, v in self.match.as_json().items() if k not in (*named, "source")},
            "histograms": self.histograms and asdict(self.histograms),
        }


def similar_to(
    workspace: Workspace,
    name: str,
    to: Item | Path,
    by: str,
    top: int,
    only: Collection[str] | None,
) -> Answer:
    check_top(top)
    database, indexes = workspace.database, workspace.indexes
    with naming(name):
        if isinstance(to, Path):
            song, itself = song_of_file(workspace.pipeline, to), []
        else:
            song = song_of_item(database, to)
            itself = items_overlapping(database, to, to.start_s, to.end_s or math.inf)
        nearest = find_similar(
            database, indexes.melody, song, by=by, top=top, only=only, exclude=itself
        )
    return name_similar(database, name, nearest)


def compare(database: Database, first: str | Path, second: str | Path) -> Comparison:
    own, other = find_item(database, first), find_item(database, second)
    with naming(second):
        other_song = song_of_item(database, other)
    index = cache(partial(index_of, other.id, other_song))
    with naming(first):
        song = song_of_item(database, own)
        nearest = find_similar(database, index, song, top=1, only=[other.id])
    if not nearest.matches:
        raise FonesError(f"{first} and {second} do not both have a melody, nor both sound")
    (match,) = name_similar(database, str(first), nearest).matches
    return Comparison(own, match, overlay_of(song, other_song, nearest.matches[0].shift_cents))


def song_of_item(database: Database, item: Item) -> Song:
    if item.is_container:
        raise FonesError("this tape has been split; name one of its songs")
    return _song(partial(load_feature, database, item.id), may_be_a_hum=False)


def song_of_file(pipeline: Pipeline, path: Path) -> Song:
    analysis = pipeline.run(Job(path, kind_or_error(path)))
    (features,) = analysis.item_features.values()
    pitch = partial(decode, analysis.features[PITCH.name])
    return _song(lambda name: decode(features.get(name), pitch), may_be_a_hum=True)


def index_of(item_id: str, song: Song) -> MelodyIndex:
    """An index of one song: the archive's would be scanned whole to find it."""
    if song.melody is None or len(contour := contour_of(song.melody)) < SHORTEST_FRAMES:
        return MelodyIndex("", ())
    return MelodyIndex("", (Part("", Segment.build([item_id], [""], [contour]), np.ones(1, bool)),))


def overlay_of(first: Song, second: Song, shift_cents: float | None) -> Overlay | None:
    if shift_cents is None:
        return None
    own, other = first.features["tonal"], second.features["tonal"]
    tonic_cents = float(hz_to_cents(own.values["tonic_hz"]))
    return overlay(own.arrays["histogram"], other.arrays["histogram"], shift_cents, tonic_cents)


def _song(load: Callable[[str], Feature | None], *, may_be_a_hum: bool) -> Song:
    melody = load(INDEXED_MELODY)
    summaries = {name: each for name in _SUMMARIES if isinstance(each := load(name), Summary)}
    return Song(melody if isinstance(melody, PitchTrack) else None, summaries, may_be_a_hum)
