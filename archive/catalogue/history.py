"""Reads entries of the history, and undoes them."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from archive.catalogue.changes import ChangeSet
from archive.catalogue.finding import ItemFinder, find_item
from archive.store import corrections, items, log, values
from archive.store.items import Placing
from archive.store.log import Change, Entry
from indexer.errors import FonesError
from indexer.store.database import Database


@dataclass(frozen=True)
class UndoReport:
    entry: Entry
    restored: int
    kept: tuple[Change, ...]  # Changed again since, and therefore left as they are.


def changes_of(database: Database, of: int | str | Path) -> list[Change]:
    """Those in a numbered entry, or to an item, even a removed one."""
    if isinstance(of, int):
        if not log.entry(database, of):
            raise FonesError(f"the history has no entry {of}")
        return log.changes_in(database, of)
    if not ItemFinder(database).find(str(of)) and (found := log.changes_to(database, [str(of)])):
        return found
    item = find_item(database, of)
    return log.changes_to(database, [item.id, item.recording_id])


def entry_to_undo(database: Database, number: int | None) -> Entry:
    """This one, or the latest that stands."""
    if number is None:
        if not (entry := log.latest_standing(database)):
            raise FonesError("there is nothing to undo")
    elif not (entry := log.entry(database, number, undoable=True)):
        raise FonesError(f"the history has no entry {number} that changed the catalogue")
    if entry.undone_by:
        raise FonesError(f"entry {number} was already undone, by entry {entry.undone_by}")
    return entry


def undo(changes: ChangeSet, entry: Entry) -> UndoReport:
    """What was changed again since is kept."""
    undoing, made = _Undoing(changes), log.changes_in(changes.database, entry.number)
    moved = [each.subject_id for each in made if _moves_sound(each)]
    _refuse_later_access(changes.database, entry.number, moved)
    for change in reversed(made):
        undoing.revert(change)
    undoing.flush()
    assert changes.number  # Logged even if nothing was left to restore.
    return UndoReport(entry, changes.count, tuple(undoing.kept))


def _moves_sound(change: Change) -> bool:
    """Whether it added or moved a span, so that its undo hands that sound to another item."""
    if change.kind != "item" or not (change.new and change.new["recording_id"]):
        return False
    return not change.old or change.old["recording_id"] == change.new["recording_id"]


def _refuse_later_access(database: Database, number: int, item_ids: list[str]) -> None:
    """Access that was decided after an entry was meant for the spans as they are now."""
    later = [each for each in log.changes_to(database, item_ids) if each.number > number]
    then = {each.subject_id: each.old for each in reversed(later) if each.kind == "access"}
    for item_id, level in then.items():
        if items.access(database, item_id) not in (level, None):
            raise _changed_since(item_id)


def _changed_since(item_id: str) -> FonesError:
    return FonesError(
        f"item {item_id} has been changed since; undo that first (see `archive history {item_id}`)"
    )


class _Undoing:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes, self._database = changes, changes.database
        self._values: list[Change] = []  # Reverted together: an import may hold a million.
        self.kept: list[Change] = []

    def revert(self, change: Change) -> None:
        if change.kind == "value":
            self._values.append(change)
        elif change.kind == "item":
            self.flush()
            self._revert_placing(change)
        elif change.kind == "rows":
            self._changes.swap_rows(change.subject_id, change.name, change.new, change.old)
        elif change.kind in ("access", "correction"):
            self._revert_single(change)

    def flush(self) -> None:
        item_ids = {each.subject_id for each in self._values}
        now = values.entered(self._database, items.placings(self._database, item_ids))
        for change in self._values:
            if (own := now.get(change.subject_id)) is None:
                self.kept.append(change)
            elif self._stands(change, list(own.get(change.name, ()))):
                own[change.name] = tuple(change.old)
        self._changes.set_many(now)
        self._values = []

    def _stands(self, change: Change, now: Any) -> bool:
        if now not in (change.new, change.old):
            self.kept.append(change)
        return now == change.new

    def _revert_single(self, change: Change) -> None:
        item_id = change.subject_id
        if (access := items.access(self._database, item_id)) is None:
            self.kept.append(change)
        elif change.kind == "correction":
            if self._stands(change, corrections.of_item(self._database, item_id).get(change.name)):
                self._changes.set_correction(item_id, change.name, change.old)
        elif self._stands(change, access):
            self._changes.set_access(item_id, change.old)

    def _revert_placing(self, change: Change) -> None:
        """Spans belong together, as those of a split tape do, so none is left half undone."""
        item_id = change.subject_id
        placing = items.placing(self._database, item_id)
        if (now := placing and asdict(placing)) == change.old:
            return
        own = values.entered(self._database, [item_id])[item_id]
        described = own or corrections.of_item(self._database, item_id)
        if now != change.new or (change.old is None and described):
            raise _changed_since(item_id)
        if change.old is None:
            self._changes.remove_item(item_id)
        else:
            self._changes.place(item_id, Placing(**change.old))
