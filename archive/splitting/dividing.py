"""What `split` proposes, and its acceptance: a tape into songs, or into its channels."""

from dataclasses import replace

from archive.catalogue.changes import ChangeSet
from archive.catalogue.items import Item, load_item
from archive.catalogue.playback import all_channels, different_channels
from archive.splitting.proposal import current_songs, find_sound, find_tape
from archive.splitting.tape import Song, as_song, set_songs, songs_of
from archive.store import corrections, items
from indexer.errors import FonesError
from indexer.sources.playback import SPEED
from indexer.store.database import Database


def find_divisible(database: Database, reference: str) -> Item:
    """A tape, or the whole of one of its channels."""
    item = find_sound(database, reference)
    tape = _tape_under(database, item)
    if tape and tape.channels != item.channels and (item.start_s, item.end_s) == (0, tape.end_s):
        return item
    return find_tape(database, reference)


def proposed(database: Database, item: Item, *, by_channel: bool) -> list[Song]:
    if not by_channel:
        return [
            replace(x, channels=x.channels or item.channels) for x in current_songs(database, item)
        ]
    if item.is_container or _tape_under(database, item):
        raise FonesError(
            "its tape has been split already; undo that first, or choose a song's channel with"
            " `archive edit SONG --correct channel=left`"
        )
    if len(each_own := different_channels(item)) < 2:  # A person may hear what was not noticed.
        every = all_channels(item)
        each_own = [x for x in every if not x.channel]
        each_own = each_own if len(each_own) > 1 else every[1:]
    if not each_own:
        raise FonesError("it has only one channel")
    assert item.end_s
    return [Song(0.0, item.end_s, channels=each) for each in each_own]


def divide(changes: ChangeSet, item: Item, songs: list[Song]) -> None:
    """A channel's item becomes the first of its songs, so that nothing said of it is lost."""
    database = changes.database
    if not (tape := _tape_under(database, item)):
        set_songs(changes, item, songs)
        return
    others = [replace(as_song(x), title=None) for x in songs_of(database, tape) if x.id != item.id]
    set_songs(changes, tape, [*others, replace(songs[0], id=item.id), *songs[1:]])
    known = {tape.id, *(each.id for each in others)}
    for each in items.on_recording(database, tape.recording_id).keys() - known:
        changes.set_correction(each, SPEED, corrections.of_item(database, item.id).get(SPEED))


def _tape_under(database: Database, item: Item) -> Item | None:
    tape_id = items.tape_id(database, item.recording_id)
    return load_item(database, tape_id) if tape_id and not item.is_container else None
