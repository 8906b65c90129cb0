"""Who may see an item: its own level, and the stricter ones of the spans that overlap it."""

from archive.store import items
from archive.text.folding import fold
from indexer.errors import FonesError
from indexer.store.database import Database

ACCESS_LEVELS = ("restricted", "metadata", "public")  # Strictest first.


def access_level(text: str) -> str:
    if (level := fold(text)) not in ACCESS_LEVELS:
        raise FonesError(f"access must be restricted, metadata or public, not {text!r}")
    return level


def strictest(*levels: str) -> str:
    return min(levels, key=ACCESS_LEVELS.index)


def why_withheld(database: Database, item_id: str) -> str | None:
    """In words, why less of an item would be published than its own access allows."""
    (item,) = items.overviews(database, [item_id], "access", "recording_id", "status")
    if (level := items.published_access(database, item_id)) == item["access"]:
        return None
    cause = "a stricter item overlaps it"
    tape_id = items.tape_id(database, item["recording_id"])
    if item["status"] == "changed":
        cause = "its file has changed"
    elif tape_id and items.access(database, tape_id) == level:
        cause = (
            f"its tape does; `archive edit {tape_id} --access {item['access']}` lifts that,"
            " and each song keeps its own access"
        )
    return f"for publishing it still counts as {level}, since {cause}"
