"""Where an item's coordinates put it on the map, if none of its places has a position."""

import re

from archive.catalogue.authorities.records import Record
from archive.store.gazetteer import Position

_ID = re.compile(r"gat(\d{4})x(\d{4})")  # Hundredths of a degree, which are about a kilometre.


def spot_id(position: Position) -> str | None:
    """None abroad."""
    north, east = position
    is_near = 34 < north < 36 and 32 < east < 35
    return f"gat{round(100 * north)}x{round(100 * east)}" if is_near else None


def spot(record_id: str, name: str = "") -> Record | None:
    """It goes by the name that was typed, or else by its coordinates."""
    if not (found := _ID.fullmatch(record_id)):
        return None
    north, east = (int(each) / 100 for each in found.groups())
    return Record((record_id,), (name or f"{north:.2f}, {east:.2f}",), {}, (north, east))
