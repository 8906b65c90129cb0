"""Applies a metadata table to the catalogue, all or nothing."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from archive.catalogue.access import ACCESS_LEVELS, why_withheld
from archive.catalogue.changes import ChangeSet
from archive.catalogue.sheets.matching import Cells, RowMatcher
from archive.catalogue.sheets.returning import ReturningTable
from archive.catalogue.sheets.table import MetadataTable, Row
from archive.store import items, log
from archive.store.fields import ACCESS, ensure_field, own_fields, stored_field
from archive.store.items import Placing
from archive.store.log import Change
from archive.store.views import rebuild_views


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
    changes: ChangeSet, table: MetadataTable, *, keep_unmatched: bool = False, dry_run: bool = False
) -> ImportReport:
    with changes.database.snapshot(keep=not dry_run):
        report = _Import(changes, table, keep_unmatched).run()
        if dry_run and report.number:
            preview = log.changes_in(changes.database, report.number)
            return replace(report, number=None, preview=tuple(preview))
    return report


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
        self._names: dict[str, str] = {ACCESS.name: ACCESS.name}

    def run(self) -> ImportReport:
        changes, table = self._changes, self._table
        known_fields, described = own_fields(self._database), self._match_rows()
        wanted = {item_id: self._agreed(rows) for item_id, rows in described.items()}
        for item_id, values in wanted.items():
            if access := values.pop(ACCESS.name, None):
                changes.set_access(item_id, access[0])
        used = {name for values in wanted.values() for name, cell in values.items() if cell}
        for name in self._names.values():
            if name in used:
                ensure_field(self._database, name)
        changes.set_many(wanted)
        rebuild_views(self._database)
        if changes.count:
            self._note_split_tapes(described)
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
        returning: list[tuple[str, Row, Cells]] = []
        names = cache(lambda headers: list(map(self._name, headers)))
        for row in self._table.rows:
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
            described[match.item_id][row.number] = values
            if match.by_id:
                returning.append((match.item_id, row, values))
        self._keep_only_edits([each for each in returning if len(described[each[0]]) == 1])
        return described

    def _note_split_tapes(self, described: Mapping[str, Mapping[int, Cells]]) -> None:
        """Say where a change to a tape or to its song does less than one would think."""
        on_tapes = items.on_split_tapes(self._database)
        made = log.changes_in(self._database, self._changes.number, on_tapes)
        for item_id, kind in dict.fromkeys((each.subject_id, each.kind) for each in made):
            row = min(described[item_id])
            if on_tapes[item_id].is_container and kind == "value":
                self._note(row, f"{item_id}: the tape was changed; its songs keep their own values")
            elif kind == "access" and (why := why_withheld(self._database, item_id)):
                self._note(row, f"{item_id}: {why}")

    def _keep_only_edits(self, returning: list[tuple[str, Row, Cells]]) -> None:
        item_ids = [item_id for item_id, _, _ in returning]
        table = ReturningTable(self._database, self._table, item_ids, self._changes.description)
        for item_id, row, values in returning:
            for problem in table.drop_non_edits(item_id, row, values):
                self._note(row.number, problem)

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
