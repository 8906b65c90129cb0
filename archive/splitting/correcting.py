"""Gives an item's labels as they stand, and takes them back as corrections."""

from dataclasses import asdict
from pathlib import Path

from archive.catalogue.changes import ChangeSet
from archive.catalogue.items import Item
from archive.splitting import labels
from archive.splitting.label_track import read_label_track
from archive.splitting.proposal import current_songs, find_sound, find_tape
from archive.splitting.tape import as_song, as_stretches, set_songs, songs_of
from indexer.errors import FonesError
from indexer.features.values import Summary
from indexer.segments.stretches import Stretch, overlay, within
from indexer.sources.playback import rescaled
from indexer.store.database import Database
from indexer.store.features import load_feature

LABEL_KINDS = ("items", "segments", "motifs")


def find_labelled(database: Database, kind: str, reference: str) -> Item:
    if kind not in LABEL_KINDS:
        raise FonesError(f"labels are of {', '.join(LABEL_KINDS)}, not of {kind!r}")
    return (find_tape if kind == "items" else find_sound)(database, reference)


def current_labels(database: Database, kind: str, item: Item) -> list[Stretch]:
    """A split tape shows its songs' own segments and motifs."""
    if kind == "items":
        return labels.song_labels(current_songs(database, item))
    found = [] if item.is_container and kind == "motifs" else _own(database, kind, item)
    for song in _songs_heard(database, item):
        own = _own(database, kind, song)
        found = overlay(found, own) if kind == "segments" else found + own
    return found


def apply_labels(changes: ChangeSet, kind: str, item: Item, path: Path) -> None:
    database, span = changes.database, as_song(item)
    read = read_label_track(path, span.start_s, span.end_s)
    if kind == "items":
        known = list(map(as_song, songs_of(database, item)))
        set_songs(changes, item, labels.labelled_songs(read, known))
        return
    before = current_labels(database, kind, item)
    if kind == "segments":
        wanted = overlay(before, labels.labelled_segments(read))
    else:
        wanted = labels.labelled_motifs(read)
    for each in map(as_song, (item, *_songs_heard(database, item))):
        assert each.id
        old, new = (_rounded(within(x, each.start_s, each.end_s)) for x in (before, wanted))
        if new != old:  # What a person left alone stays computed.
            changes.set_correction(each.id, kind, list(map(asdict, new)))


def _songs_heard(database: Database, tape: Item) -> list[Item]:
    """A song on other channels than its tape has segments and motifs that are not the tape's."""
    return [each for each in songs_of(database, tape) if each.channels == tape.channels]


def _own(database: Database, kind: str, item: Item) -> list[Stretch]:
    feature, span = load_feature(database, item.id, kind), as_song(item)
    shown = rescaled(feature.values[kind], item.speed) if isinstance(feature, Summary) else None
    return _rounded(within(as_stretches(shown), span.start_s, span.end_s))


def _rounded(stretches: list[Stretch]) -> list[Stretch]:
    rounded = (Stretch(round(x.start_s, 3), round(x.end_s, 3), x.label) for x in stretches)
    return sorted(each for each in rounded if each.start_s < each.end_s)
