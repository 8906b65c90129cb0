"""What seems wrong with a transfer, and the command that corrects it. None changes anything."""

from collections.abc import Iterator
from dataclasses import dataclass

from archive.catalogue.items import Item
from archive.store import items
from indexer.sources.playback import MIX, Channels
from indexer.store.database import Database
from indexer.store.features import with_distinct_sound


@dataclass(frozen=True)
class Notice:
    cause: str  # "channels" or "streams"
    reason: str
    others: tuple[Channels, ...] = ()  # That could be heard instead.
    can_split: bool = False

    def as_json(self) -> dict[str, object]:
        return {"cause": self.cause, "reason": self.reason}


def notices_of(database: Database, item: Item) -> list[Notice]:
    """Each stands until a person has chosen."""
    return list(_of_channels(database, item))


def with_any(database: Database) -> set[str]:
    """The recordings that are worth asking about."""
    return set(with_distinct_sound(database))


def _of_channels(database: Database, item: Item) -> Iterator[Notice]:
    streams, channels = (item.technical.get(f"distinct_{x}") for x in ("streams", "channels"))
    if not (streams or channels) or item.channels != MIX:
        return
    on_tape = items.on_recording(database, item.recording_id).values()
    if item.is_container and any(each.channels != MIX for each in on_tape):
        return
    can_split, edit = len(on_tape) == 1, f"`archive edit {item.id} --correct"
    split = f", and `archive split {item.id} --channels --accept` makes an item of each" * can_split
    if streams:
        heard = item.technical["stream"]
        others = [each for each in streams if each != heard]
        reason = (
            f"Its streams {_listed(streams)} hold different sound, and stream {heard} is heard. "
            f"{edit} stream={others[0]}` chooses another{split}."
        )
        yield Notice("streams", reason, tuple(map(Channels, others)), can_split)
    if channels:
        is_stereo = item.technical["channels"] == 2
        reason = (
            f"Its {'two channels' if is_stereo else f'channels {_listed(channels)}'} hold "
            f"different sound, and are heard mixed. {edit} "
            f"channel={'right' if is_stereo else channels[-1]}` chooses one{split}."
        )
        yield Notice("channels", reason, tuple(Channels(None, x) for x in channels), can_split)


def _listed(numbers: list[int]) -> str:
    return f"{', '.join(map(str, numbers[:-1]))} and {numbers[-1]}"
