"""`archive edit`, for many items, for a dry run, or to add and remove values."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import archive
from archive.commands.authorities import ask_about_names
from archive.commands.changes import print_changes, print_ending, print_holds
from archive.commands.output import complain, complain_of_each, say, say_json

if TYPE_CHECKING:
    from archive.catalogue.editing_many import EditReport

SIGNS = ("+", "-")  # End a field's name, as in instrument+=lute.


def edit_many(
    opened: "archive.Archive", edits: dict[str, list[str]], *, json: bool, **options: Any
) -> None:
    add, remove = ({x[:-1]: edits[x] for x in edits if x.endswith(sign)} for sign in SIGNS)
    plain = {name: cells for name, cells in edits.items() if not name.endswith(SIGNS)}
    report = opened.edit_many(plain, add=add, remove=remove, **options)
    for problem in report.problems:
        complain(problem)
    complain_of_each(report.overruled, "a person had restricted it, and this edit eases that")
    print_holds(report.held_back)
    if report.number and (plain or add):
        ask_about_names(opened)
    if json:
        say_json(_as_json(report))
        return
    print_changes(report.preview)
    say(f"Items chosen: {report.items:,}, changes: {report.changes:,}")
    print_ending(report.number, dry_run=options["dry_run"])


def _as_json(report: "EditReport") -> dict[str, Any]:
    held = [{"id": x.id, "held_back": list(map(asdict, x.held_back))} for x in report.held_back]
    return vars(report) | {"held_back": held, "preview": list(map(asdict, report.preview))}
