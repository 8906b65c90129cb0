"""Divides a tape as the rows of a track list say, and tells which song each row describes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from archive.catalogue.changes import ChangeSet
from archive.catalogue.items import Item
from archive.catalogue.sheets.importing import Division
from archive.catalogue.sheets.table import Row
from archive.splitting.label_track import OVERHANG_S
from archive.splitting.tape import Song, as_song, has_its_own, set_songs, songs_of
from archive.splitting.track_times import Span, Times, spans_of
from archive.store import imported, log
from archive.text.folding import fold
from indexer.store.database import Database

_SLIP_S = 2.0  # Songs that were timed by a clock may overlap by this much.
_SONG_AT = "song at "  # Starts the name of a remembered cell: the song that a row's times gave.


def divide(
    changes: ChangeSet,
    table_name: str,
    tape: Item,
    rows: Sequence[Row],
    named: Mapping[int, str],
    *,
    times: Times | None = None,
) -> Division:
    """`named` has the song of each row that gives its id. No song that holds anything is lost."""
    database, tape_s = changes.database, as_song(tape).end_s
    before = {each.id: each for each in songs_of(database, tape)}
    listed = _listed_before(database, table_name, tape) if before else {}
    of_rows = spans_of(rows, tape_s, listed, times)
    spans = list(dict.fromkeys(of_rows))
    if not before and len(spans) == 1 and not spans[0][0] and spans[0][1] > tape_s - OVERHANG_S:
        return Division({row.number: tape.id for row in rows})

    # What a person has done to a song since its row was imported stands: a move, or a removal.
    kept = {span: listed[span] for span in spans if span in listed}
    new = {
        span: Song(span[0], min(span[1], tape_s), _title(row), named.get(row.number))
        for row, span in zip(rows, of_rows, strict=True)
        if span not in kept
    }
    free = [as_song(each) for each in before.values() if each.id not in kept.values()]
    songs = dict(zip(new, _with_ids(list(new.values()), free), strict=True))
    if songs:
        _make(changes, tape, before, songs, set(kept.values()))
    now = {each.id: as_song(each) for each in songs_of(database, replace(tape, is_container=True))}
    ids = {span: song_id for span, song_id in kept.items() if song_id in now}
    for span, song in songs.items():
        ids[span] = song.id or max(now, key=lambda each: _share(now[each], song))
    described = {row.number: ids[x] for row, x in zip(rows, of_rows, strict=True) if x in ids}
    gone = "its song was removed, and was not made again"
    problems = [(row.number, gone) for row in rows if row.number not in described]
    return Division(
        described,
        songs_added=len(now.keys() - before.keys()),
        problems=(*problems, *_overlaps(now, described, {ids[span] for span in songs})),
        memory={f"{_SONG_AT}{span[0]} {span[1]}": (ids[span],) for span in songs},
    )


def _listed_before(database: Database, table_name: str, tape: Item) -> dict[Span, str]:
    """The times that this table, or else another, last gave to each song."""
    earlier, undone = imported.of_items(database, [tape.id]), log.undone_numbers(database)
    spans = {}
    standing = (each for each in earlier if each.entry not in undone)
    for each in sorted(standing, key=lambda each: each.table_name == table_name):
        for name, cell in each.cells.items():
            if name.startswith(_SONG_AT):
                start_s, end_s = map(float, name.removeprefix(_SONG_AT).split())
                spans[cell[0]] = start_s, end_s
    return {span: song_id for song_id, span in spans.items()}


def _title(row: Row) -> str:
    return "".join(row.values.get("title", ()))


def _share(one: Song, other: Song) -> float:
    return one.overlap_s(other) / max(each.end_s - each.start_s for each in (one, other))


def _with_ids(songs: list[Song], free: list[Song]) -> list[Song]:
    """A row stands for the song that it names, or mostly shares, or overlaps and calls by name."""
    claims = []
    for at, song in enumerate(songs):
        for old in free:
            share, is_named = _share(song, old), song.id == old.id
            is_called = share > 0 and fold(song.title or "") == fold(old.title or "") != ""
            if is_named or is_called or share > 0.5:
                claims.append((not is_named, not is_called, -share, at, old.id))
    ids: dict[int, str | None] = {}
    for *_, at, song_id in sorted(claims):
        if at not in ids and song_id not in ids.values():
            ids[at] = song_id
    return [replace(song, title=None, id=ids.get(at)) for at, song in enumerate(songs)]


def _make(
    changes: ChangeSet,
    tape: Item,
    before: Mapping[str, Item],
    songs: Mapping[Span, Song],
    kept: set[str],
) -> None:
    """A song of an earlier split gives way to the rows over it, if nothing is known of it."""
    claimed = {each.id for each in songs.values()}
    others = [
        replace(song, title=None)
        for item in before.values()
        if (song := as_song(item)).id not in claimed
        if item.id in kept
        or all(song.overlap_s(each) <= _SLIP_S for each in songs.values())
        or has_its_own(changes.database, tape, item)
    ]
    set_songs(changes, tape, sorted([*others, *songs.values()], key=lambda each: each.start_s))


def _overlaps(
    songs: Mapping[str, Song], described: Mapping[int, str], changed: set[str]
) -> Iterator[tuple[int, str]]:
    row_of = {song_id: number for number, song_id in described.items()}
    for pair in pairwise(songs):
        one, other = sorted(pair, key=lambda each: each not in changed)
        if one in changed and (shared_s := songs[one].overlap_s(songs[other])) > _SLIP_S:
            which = (
                f"that of row {row_of[other]}" if other in row_of else f"{other}, which was kept"
            )
            yield row_of[one], f"its song shares {shared_s:.0f} s with {which}"
