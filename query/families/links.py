"""The few items that a search with an item's melody finds, and how surely each is its tune."""

from collections.abc import Iterator

from indexer.melody.index import INDEX_VERSION, MelodyIndex
from indexer.pitch.track import PitchTrack
from query.families.grouping import LINKS_PER_ITEM, Link
from query.melody.search import SHORTEST_QUERY_S, search_melody

VERSION = f"1.{INDEX_VERSION}"  # Raise the first part with any change to a link's strength.
# A search supposes that its tune may well be there, but most items have no other performance.
EVEN_ODDS = 20.0  # Its odds at which a link is as likely true as false.
WEAKEST_LINK = 1e-3
LEAST_ASKED_BACK = 0.02


def links_of(index: MelodyIndex, item_id: str, track: PitchTrack) -> Iterator[Link]:
    if track.voiced_s >= SHORTEST_QUERY_S:
        for match in search_melody(index, track, top=LINKS_PER_ITEM, exclude=[item_id]).matches:
            strength = match.confidence / (match.confidence + (1 - match.confidence) * EVEN_ODDS)
            if strength >= WEAKEST_LINK:
                yield item_id, match.item_id, strength
