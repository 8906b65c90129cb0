"""Prints changes, and the report of an import."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from archive.commands.output import complain, say, say_table

if TYPE_CHECKING:
    from archive.catalogue.items import Item
    from archive.catalogue.sheets.importing import ImportReport
    from archive.store.log import Change

_MOST_CHARACTERS = 70
_UNSAID = ("item_id", "kind")  # Of a row about a place or a person.


def print_changes(changes: Iterable["Change"], *, numbered: bool = False) -> None:
    say_table(
        (
            *([each.number] if numbered else []),
            each.subject_id,
            each.name,
            f"{_in_words(each.old)} -> {_in_words(each.new)}",
        )
        for each in changes
    )


def print_holds(items: Iterable["Item"]) -> None:
    for item in items:
        for each in item.held_back:
            complain(f"{item.id} ({item.title}) is held back. {each.reason}")


def print_import_problems(report: "ImportReport") -> None:
    for each in report.problems:
        complain(f"{report.table}: row {each.row}: {each.problem}")
    for name in report.sheets_not_read:
        complain(f"{report.table}: only the first table was read, and not the sheet {name!r}")


def print_import_summary(report: "ImportReport") -> None:
    read_as = f" (read as {report.encoding})" if report.encoding else ""
    records = f", records added: {report.records_added:,}" if report.records_added else ""
    say(
        f"{report.table.name}{read_as}: items described: {report.items:,}{records}, "
        f"changes: {report.changes:,}, problems: {len(report.problems):,}"
    )
    if report.new_fields:
        say(f"Columns that became fields of your own: {', '.join(report.new_fields)}")


def import_json(report: "ImportReport") -> dict[str, Any]:
    fields = asdict(report)
    return {"source": str(fields.pop("table")), **fields}


def _in_words(value: Any) -> str:
    match value:
        case None | []:
            return "(none)"
        case {"recording_id": None}:
            return "a record without sound"
        case {"recording_id": _, "start_s": start_s, "end_s": end_s, "is_container": is_container}:
            end = "the end" if end_s is None else f"{end_s:g} s"
            return f"{start_s:g} s to {end}" + (", as a container" if is_container else "")
        case [str(), *_]:
            text = "; ".join(map(str, value))
        case [{"field": str()}, *_]:
            text = "; ".join(f"{each['field']} {each.get('value', '')}".strip() for each in value)
        case [{"authority_id": _}, *_]:
            cells = ([x for key, x in each.items() if key not in _UNSAID] for each in value)
            text = "; ".join(" ".join(str(x) or "(no name)" for x in each) for each in cells)
        case [{"path": str()}, *_]:
            text = "; ".join(each["path"] for each in value)
        case str():
            text = value
        case _:
            text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MOST_CHARACTERS else f"{text[: _MOST_CHARACTERS - 1]}…"
