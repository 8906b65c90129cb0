"""Tells a table's news from what was imported before, which must not overrule a later edit."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from archive.catalogue.changes import ChangeSet
from archive.catalogue.timeline import PUBLIC, is_stricter
from archive.store import imported, items, log, merged
from archive.store.fields import ACCESS, Field
from archive.store.imported import Imported
from archive.store.values import Values as Cells
from indexer.store.database import Database

_Said = dict[str, dict[str, tuple[str, ...]]]  # By field, and then by the table's name.


class EarlierImports:
    """What each table last said of some items. `exported_after` is each row's own column."""

    def __init__(
        self, database: Database, name: str, folder: Path, exported_after: Mapping[str, int | None]
    ) -> None:
        self._database, self._name, self._folder = database, name, folder
        self._said: dict[str, _Said] = defaultdict(lambda: defaultdict(dict))
        self._carried: set[tuple[str, str]] = set()  # Item and field, from a field that was merged.
        self._new: dict[str, Cells] = {}
        now = {each: each for each in exported_after}
        now |= {x.id: x.item_id for x in merged.select(database) if x.item_id in exported_after}
        earlier = imported.of_items(database, now)
        forgotten = _Forgotten(database, earlier)
        # A redo would bring an undone cell back as the table's last word: these are saved anew.
        self._undone = {now[x.item_id] for x in earlier if x.entry in forgotten.undone}
        for each in earlier:
            item_id = now[each.item_id]
            # A later export shows the later edits, so what is typed into it is news.
            if (since := exported_after[item_id]) is None or each.after_entry > since:
                for field in forgotten.remembered(each):
                    self._said[item_id][field][each.table_name] = tuple(each.cells[field])
                    if each.folder is None:
                        self._carried.add((item_id, field))
        self._access = dict(map(tuple, items.overviews(database, self._said, "id", "access")))

    def unchanged(self, item_id: str, cells: Cells) -> list[str]:
        """The fields whose cells are as they were. All others are remembered by `save`."""
        if not (said := self._said.get(item_id)):
            self._new[item_id] = dict(cells)
            return []
        changed = {x: cell for x, cell in cells.items() if not self._was_said(item_id, x, cell)}
        self._new[item_id] = dict(cells) if item_id in self._undone else changed
        return [
            field
            for field, cell in cells.items()
            if field not in changed
            # A table that was renamed is the same table; but a restriction is never passed over.
            or (
                self._name not in said[field]
                and cell in said[field].values()
                and not (field == ACCESS.name and self._restricts(item_id, *cell))
            )
        ]

    def last_said(self, item_id: str, field: str) -> tuple[str, ...] | None:
        return self._said[item_id][field].get(self._name) if item_id in self._said else None

    def note(self, item_id: str, cells: Cells) -> None:
        """Have these remembered too."""
        self._new[item_id] = self._new.get(item_id, {}) | cells

    def _was_said(self, item_id: str, field: str, cell: tuple[str, ...]) -> bool:
        """Columns whose fields were merged may stand in another order than their values do."""
        said = self.last_said(item_id, field)
        return said == cell or (
            (item_id, field) in self._carried and {*(said or ())} == {*cell} != set()
        )

    def _restricts(self, item_id: str, level: str) -> bool:
        return level != PUBLIC and not is_stricter(self._access[item_id], level)

    def save(self, entry: int | None) -> None:
        folder = str(self._folder.resolve()).encode(errors="replace").decode()
        where = self._name, folder, entry, log.latest_number(self._database)
        imported.add(
            self._database, (Imported(x, *where, new) for x, new in self._new.items() if new)
        )


def carry_over(changes: ChangeSet, source: str, target: Field) -> None:
    """What tables said under a field's old name counts as said under its new one."""
    database = changes.database
    earlier = imported.of_items(database, imported.items_with(database, source))
    forgotten = _Forgotten(database, earlier)
    said: dict[tuple[str, str], dict[str, Sequence[str]]] = defaultdict(dict)
    for each in earlier:
        said[each.item_id, each.table_name] |= {
            x: each.cells[x] for x in forgotten.remembered(each)
        }
    carried = (
        Imported(*key, None, changes.number, changes.number, {target.name: both})
        for key, cells in said.items()
        if source in cells
        if (both := target.joined(cells.get(target.name, ()), cells[source])) is not None
    )
    imported.add(database, carried)


class _Forgotten:
    """An import that was undone may be made again, and an item that was removed be described again.

    Not so where a person has edited the field since; and a removal never renews a release.
    """

    def __init__(self, database: Database, earlier: Collection[Imported]) -> None:
        self.undone = log.undone_numbers(database) if earlier else set()
        removed = log.removed_items(database) if earlier else {}
        self._removed = {x: number for x, number in removed.items() if number not in self.undone}
        doubtful = {
            x.item_id for x in earlier if x.entry in self.undone or x.item_id in self._removed
        }
        self._edited = {
            (each.subject_id, each.name): each.number
            for each in (log.changes_to(database, doubtful) if doubtful else ())
            if each.number not in self.undone and each.number != removed.get(each.subject_id)
        }

    def remembered(self, each: Imported) -> Collection[str]:
        is_undone = each.entry in self.undone
        if not (is_undone or self._removed.get(each.item_id, 0) > each.after_entry):
            return each.cells
        return [
            field
            for field in each.cells
            if self._edited.get((each.item_id, field), 0) > each.after_entry
            or (field == ACCESS.name and not is_undone)
        ]
