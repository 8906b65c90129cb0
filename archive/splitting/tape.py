"""A tape and its songs, and the logged changes that divide the one into the others."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from archive.catalogue.access import ACCESS_LEVELS, strictest
from archive.catalogue.changes import ChangeSet
from archive.catalogue.editing import edit_item
from archive.catalogue.items import Item, load_items
from archive.store import corrections, items
from archive.store.values import entered
from indexer.errors import FonesError
from indexer.segments.stretches import Stretch, within
from indexer.store.database import Database

# What is said of a whole tape in these fields need not be true of any one song on it.
NOT_INHERITED = (
    *("title", "other_titles", "lyrics", "notes", "genre", "foni", "makam"),
    *("instrument", "texture", "cluster", "family"),
)
TIMED_CORRECTIONS = ("segments", "motifs")
MAX_SONGS = 2000  # A day of songs of 45 s.
SAME_TIME_S = 0.001  # Label tracks are read to the millisecond.


@dataclass(frozen=True)
class Song:
    start_s: float
    end_s: float
    title: str | None = None
    id: str | None = None  # None while it is only proposed.

    def overlap_s(self, other: "Song") -> float:
        return min(self.end_s, other.end_s) - max(self.start_s, other.start_s)


@dataclass(frozen=True)
class Split:
    tape: Item
    songs: tuple[Song, ...]

    def as_json(self) -> dict[str, Any]:
        return {
            "source": self.tape.source and str(self.tape.source),
            "id": self.tape.id,
            "title": self.tape.title,
            "accepted": self.tape.is_container,
            "items": [asdict(song) for song in self.songs],
        }


def songs_of(database: Database, tape: Item) -> list[Item]:
    on_tape = items.on_recording(database, tape.recording_id) if tape.is_container else {}
    return list(load_items(database, [each for each in on_tape if each != tape.id]).values())


def as_song(item: Item) -> Song:
    assert item.end_s is not None
    return Song(item.start_s, item.end_s, item.title, item.id)


def set_songs(changes: ChangeSet, tape: Item, songs: Sequence[Song]) -> None:
    """Make these the tape's songs. Those with an id keep it, and all that is known of them."""
    if len(songs) > MAX_SONGS:
        raise FonesError(f"a tape holds at most {MAX_SONGS:,} songs")
    before = {item.id: item for item in songs_of(changes.database, tape)}
    for item_id in sorted(before.keys() - {song.id for song in songs}):
        if _has_its_own(changes.database, tape, before[item_id]):
            raise FonesError(
                f"no label stands for {before[item_id].title!r}, which a person has described;"
                f" put its label back, or first run `archive remove {item_id}`"
            )
        changes.remove_item(item_id)
    changes.set_container(tape.id)
    for number, song in enumerate(songs, 1):
        old = before.get(song.id or "")
        item_id = old.id if old else _add(changes, tape, song)
        title = song.title or (old.title if old else f"{tape.title} #{number}")
        if not old or title != old.title:
            edit_item(changes, item_id, {"title": title}, new_fields=False)
        if old and _same_span(song, as_song(old)):
            continue
        changes.set_span(item_id, song.start_s, song.end_s)
        # Sound that was withheld stays withheld, whichever song it now belongs to.
        sharing = [item for item in before.values() if song.overlap_s(as_song(item)) > 0]
        levels = [item.access for item in (tape, old, *sharing) if item]
        changes.set_access(item_id, strictest(*levels))


def _same_span(one: Song, other: Song) -> bool:
    return max(abs(one.start_s - other.start_s), abs(one.end_s - other.end_s)) < SAME_TIME_S


def _add(changes: ChangeSet, tape: Item, song: Song) -> str:
    item_id = changes.add_item(tape.recording_id, song.start_s, song.end_s)
    changes.set_many({item_id: _inherited_values(changes.database, tape)})
    for name, value in _inherited_corrections(changes.database, tape, song).items():
        changes.set_correction(item_id, name, value)
    return item_id


def _inherited_values(database: Database, tape: Item) -> dict[str, tuple[str, ...]]:
    own = entered(database, [tape.id])[tape.id]
    return {field: values for field, values in own.items() if field not in NOT_INHERITED}


def as_stretches(shown: Any) -> list[Stretch]:
    return [Stretch(each["start_s"], each["end_s"], each["label"]) for each in shown or ()]


def _inherited_corrections(database: Database, tape: Item, song: Song) -> dict[str, object]:
    corrected = corrections.of_item(database, tape.id)
    parts = {
        name: within(as_stretches(corrected.get(name)), song.start_s, song.end_s)
        for name in TIMED_CORRECTIONS
    }
    return {name: list(map(asdict, part)) for name, part in parts.items() if part}


def _has_its_own(database: Database, tape: Item, item: Item) -> bool:
    """Whether anything would be lost with a song, beyond what it was given by the split."""
    values = dict(entered(database, [item.id])[item.id])
    titles = values.pop("title", ())
    return (
        not all(re.search(r" #\d+$", title) for title in titles)
        or not values.items() <= _inherited_values(database, tape).items()
        or ACCESS_LEVELS.index(item.access) < ACCESS_LEVELS.index(tape.access)
        or corrections.of_item(database, item.id)
        != _inherited_corrections(database, tape, as_song(item))
    )
