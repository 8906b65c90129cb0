"""Prints changes, and the report of an import."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from archive.commands.output import complain, say, say_table

if TYPE_CHECKING:
    from archive.catalogue.items import Item
    from archive.catalogue.sheets.columns import Column
    from archive.catalogue.sheets.importing import ImportReport
    from archive.store.log import Change

_MOST_CHARACTERS = 70
_UNSAID = ("item_id", "kind")  # Of a row about a place or a person.
_HOW = {
    "given": "as you mapped it",
    "remembered": "as you mapped it before",
    "own": "your own field",
    "standard": "",
    "known": "",
    "new": "a new field of your own",
}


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
        complain(
            f"{report.table}: only one table was read, and not the sheet {name!r}; see --sheet"
        )


def print_import_summary(report: "ImportReport") -> None:
    read_as = f" (read as {report.encoding})" if report.encoding else ""
    records = f", records added: {report.records_added:,}" if report.records_added else ""
    records += f", songs added: {report.songs_added:,}" if report.songs_added else ""
    if read := [
        x for x in report.columns if x.how in ("given", "remembered", "known") and x.examples
    ]:
        say("Columns that were read under another name:")
        say_table(("", each.heading, *column_in_words(each)) for each in read)
    say(
        f"{report.table.name}{read_as}: items described: {report.items:,}{records}, "
        f"changes: {report.changes:,}, problems: {len(report.problems):,}"
    )
    if report.new_fields:
        say(f"Columns that became fields of your own: {', '.join(report.new_fields)}")
        say("They are not published. To read one as another field, add --map HEADING=FIELD.")
    for each in (each for each in report.columns if each.looks_like):
        say(
            f"{each.field} is your own field; `archive fields merge` can make it {each.looks_like}."
        )
    print_exposed(report.exposed)


def column_in_words(column: "Column") -> tuple[str, str]:
    notes = [_HOW[column.how], "published" * column.published]
    return f"-> {column.field or '(left out)'}", ", ".join(filter(None, notes))


def print_exposed(item_ids: Collection[str]) -> None:
    if item_ids:
        say(f"Words that were private may now be published, on items: {len(item_ids):,}")


def print_ending(number: int | None, *, dry_run: bool) -> None:
    if dry_run:
        say("This was a dry run: nothing was changed.")
    elif number:
        say(f"To take it back: archive undo {number}")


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
            heard = "".join(f", {x} {value[x]}" for x in ("stream", "channel") if value.get(x))
            return f"{start_s:g} s to {end}{heard}" + (", as a container" if is_container else "")
        case [str(), *_]:
            text = "; ".join(map(str, value))
        case [dict(), *_]:
            text = _rows_in_words(value)
        case str():
            text = value
        case _:
            text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MOST_CHARACTERS else f"{text[: _MOST_CHARACTERS - 1]}…"


def _rows_in_words(value: list[dict[str, Any]]) -> str:
    match value:
        case [{"heading": str(), "field": field}]:
            return field or "(left out)"
        case [{"field": str()}, *_]:
            return "; ".join(f"{each['field']} {each.get('value', '')}".strip() for each in value)
        case [{"authority_id": _}, *_]:
            cells = ([x for key, x in each.items() if key not in _UNSAID] for each in value)
            return "; ".join(" ".join(str(x) or "(no name)" for x in each) for each in cells)
        case [{"released": _}, *_]:  # Documents, and timed notes.
            return "; ".join(
                "released: " * x["released"] + (x.get("text") or x["title"] or x["document_id"])
                for x in value
            )
        case [{"path": str()}, *_]:
            return "; ".join(each["path"] for each in value)
    return json.dumps(value, ensure_ascii=False)
