"""Applies a metadata table to the catalogue, all or nothing."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from archive.catalogue.access import update_holds
from archive.catalogue.changes import ChangeSet
from archive.catalogue.deciding import decide_access, decide_embargo
from archive.catalogue.editing import enter_values
from archive.catalogue.items import load_items
from archive.catalogue.sheets.earlier import EarlierImports
from archive.catalogue.sheets.matching import Cells, RowMatcher
from archive.catalogue.sheets.returning import ReturningTable
from archive.catalogue.sheets.table import MetadataTable
from archive.catalogue.timeline import ACCESS_LEVELS, is_stricter
from archive.store import holds, log
from archive.store.fields import ACCESS, EMBARGO, ensure_field, own_fields, stored_field
from archive.store.items import Placing
from archive.store.log import Change
from archive.store.views import rebuild_views
from archive.text.days import iso_day
from indexer.errors import naming


@dataclass(frozen=True)
class RowProblem:
    row: int
    problem: str


@dataclass(frozen=True)
class ImportReport:
    table: Path
    encoding: str | None  # None for a workbook.
    items: int  # That the table describes.
    changes: int
    records_added: int  # For rows that await their sound.
    new_fields: tuple[str, ...]  # Columns that became fields of the user's own.
    problems: tuple[RowProblem, ...]
    sheets_not_read: tuple[str, ...]
    number: int | None  # In the history; None if nothing was changed.
    preview: tuple[Change, ...] = ()  # What a dry run would have changed.


def import_table(
    changes: ChangeSet,
    table: MetadataTable,
    *,
    keep_unmatched: bool = False,
    dry_run: bool = False,
    since: int | None = None,
) -> ImportReport:
    """`since` is the history's last entry when the table was read, if that was a while ago."""
    if not dry_run:
        return _Import(changes, table, keep_unmatched).run(since)
    with changes.database.snapshot(keep=False):
        report = _Import(changes, table, keep_unmatched).run(since)
        preview = log.changes_in(changes.database, report.number) if report.number else ()
    return replace(report, number=None, preview=tuple(preview))


@contextmanager
def without_collecting() -> Iterator[None]:
    """Spare the collector's walks through a large table's million tuples, which hold no cycle."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Import:
    def __init__(self, changes: ChangeSet, table: MetadataTable, keep_unmatched: bool) -> None:
        self._database, self._table, self._keep_unmatched = changes.database, table, keep_unmatched
        self._changes = changes
        self._problems: list[RowProblem] = []
        self._records_added = 0
        self._rows = {row.number: row for row in table.rows}
        self._by_id: list[tuple[str, int]] = []  # The rows that name items by the archive's ids.
        self._row_of: dict[str, int] = {}
        self._names: dict[str, str] = {}

    def run(self, since: int | None) -> ImportReport:
        changes, table = self._changes, self._table
        known_fields, described = own_fields(self._database), self._match_rows()
        self._row_of = {item_id: min(rows) for item_id, rows in described.items()}
        wanted, earlier = self._news(described)
        if since is not None:
            self._keep_later_edits(wanted, since)
        self._decide(wanted)
        used = {name for values in wanted.values() for name, cell in values.items() if cell}
        for name in self._names.values():
            if name in used:
                ensure_field(self._database, name)
        enter_values(changes, wanted)
        earlier.save(changes.number if changes.count else None)
        rebuild_views(self._database)
        if changes.count:
            self._note_holds()
        return ImportReport(
            table.path,
            table.encoding,
            items=len(wanted),
            changes=changes.count,
            records_added=self._records_added,
            new_fields=tuple(own_fields(self._database)[len(known_fields) :]),
            problems=tuple(sorted(self._problems, key=lambda each: each.row)),
            sheets_not_read=table.sheets_not_read,
            number=changes.number if changes.count else None,
        )

    def _match_rows(self) -> dict[str, dict[int, Cells]]:
        """For each item, what each of its rows says."""
        matcher = RowMatcher(self._database, self._table.path.parent)
        described: dict[str, dict[int, Cells]] = defaultdict(dict)
        names = cache(lambda headers: list(map(self._name, headers)))
        for row in self._table.rows:
            for name, error in row.errors:
                self._note(row.number, f"{name} holds the error {error}, and was left as it is")
            match = matcher.match(row)
            if match.problem and match.item_id and self._keep_unmatched:
                self._changes.place(match.item_id, Placing(None))
                self._records_added += 1
                self._note(row.number, f"{match.problem}; it was kept as record {match.item_id}")
            elif match.problem or not match.item_id:
                self._note(row.number, str(match.problem))
                continue
            values = dict(zip(names(tuple(match.values)), match.values.values(), strict=True))
            if row.access:
                values[ACCESS.name] = (row.access,)
            if row.embargo or (match.by_id and row.embargo is not None):
                values[EMBARGO.name] = EMBARGO.split(row.embargo)
            described[match.item_id][row.number] = values
            if match.by_id:
                self._by_id.append((match.item_id, row.number))
        return described

    def _news(
        self, described: Mapping[str, Mapping[int, Cells]]
    ) -> tuple[dict[str, Cells], EarlierImports]:
        """Less what an export brings back unedited, and the cells that were imported before."""
        database, table, rows = self._database, self._table, self._rows
        exported = [
            (x, n) for x in described for n in described[x] if rows[n].exported_after is not None
        ]
        self._drop_non_edits(exported, described)
        wanted = {item_id: self._agreed(each) for item_id, each in described.items()}
        exported_after = dict.fromkeys(wanted) | {x: rows[n].exported_after for x, n in exported}
        earlier = EarlierImports(database, table.path, exported_after)
        old = {x: found for x in wanted if (found := earlier.unchanged(x, wanted[x]))}
        shown = ReturningTable(database, table, old, self._changes.description)
        for item_id, fields in old.items():
            for name in fields:
                if shown.differs(item_id, name, wanted[item_id].pop(name)):
                    self._note(
                        self._row_of[item_id],
                        f"{name} is as it was last imported, but was changed in the archive since,"
                        " and was left as it is",
                    )
        # An export that has lost its column of entries still holds cells that nobody typed.
        lone = [
            (x, n) for x, n in self._by_id if exported_after[x] is None and len(described[x]) == 1
        ]
        self._drop_non_edits(lone, {x: {n: wanted[x]} for x, n in lone})
        return wanted, earlier

    def _drop_non_edits(
        self, returning: list[tuple[str, int]], described: Mapping[str, Mapping[int, Cells]]
    ) -> None:
        item_ids = {item_id for item_id, _ in returning}
        shown = ReturningTable(self._database, self._table, item_ids, self._changes.description)
        for item_id, number in returning:
            cells = described[item_id][number]
            for problem in shown.drop_non_edits(item_id, self._rows[number], cells):
                self._note(number, problem)

    def _keep_later_edits(self, wanted: Mapping[str, Cells], since: int) -> None:
        for change in log.changes_after(self._database, since):
            cells = wanted.get(change.subject_id, {})
            if change.kind not in ("value", "access") or change.name not in cells:
                continue
            if change.name != ACCESS.name or is_stricter(change.new, *cells[ACCESS.name]):
                del cells[change.name]
                problem = (
                    f"{change.name} was changed in the archive meanwhile, and was left as it is"
                )
                self._note(self._row_of[change.subject_id], problem)

    def _decide(self, wanted: Mapping[str, Cells]) -> None:
        """Take the cells on access out, and apply them."""
        levels = {
            x: cells.pop(ACCESS.name)[0] for x, cells in wanted.items() if ACCESS.name in cells
        }
        decide_access(self._changes, levels)
        for item_id, cells in wanted.items():
            if EMBARGO.name in cells:
                until = self._day(cells.pop(EMBARGO.name), self._row_of[item_id])
                decide_embargo(self._changes, item_id, until)

    def _day(self, cell: tuple[str, ...], row_number: int) -> str | None:
        with naming(f"{self._table.path}: row {row_number}: embargo"):
            return iso_day(*cell) if cell else None

    def _note_holds(self) -> None:
        """Say where a release does less than one would think."""
        update_holds(self._database)
        made = log.changes_in(
            self._database, self._changes.number, holds.held_items(self._database)
        )
        decided = [each.subject_id for each in made if each.name == ACCESS.name]
        for item in load_items(self._database, decided).values():
            for each in item.held_back:
                if each.cause != "embargo":
                    self._note(self._row_of[item.id], f"{item.id} is held back. {each.reason}")

    def _name(self, header: str) -> str:
        """A field's name as the archive first met it."""
        if header not in self._names:
            field = stored_field(self._database, header)
            self._names[header] = field.name if field else header
        return self._names[header]

    def _agreed(self, rows: Mapping[int, Cells]) -> Cells:
        """What the rows of one item say. Where they disagree, the field is left as it is."""
        if len(rows) == 1:
            return next(iter(rows.values()))
        said: dict[str, dict[tuple[str, ...], int]] = defaultdict(dict)
        for number, values in rows.items():
            for name, cell in values.items():
                said[name].setdefault(cell, number)
        agreed = {}
        for name, versions in said.items():
            first, *others = versions.values()
            if name == ACCESS.name:
                agreed[name] = min(versions, key=lambda level: ACCESS_LEVELS.index(level[0]))
            elif name == EMBARGO.name:
                agreed[name] = max(versions, key=lambda day: self._day(day, versions[day]) or "")
            elif not others:
                agreed[name] = next(iter(versions))
            outcome = "the strictest was taken" if name in agreed else "it was left as it was"
            for number in others:
                self._note(
                    number, f"row {first} describes the same item and differs in {name}; {outcome}"
                )
        return agreed

    def _note(self, row_number: int, problem: str) -> None:
        self._problems.append(RowProblem(row_number, problem))
