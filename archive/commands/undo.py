from dataclasses import asdict
from typing import Annotated

import typer

import archive
from archive.commands.changes import print_changes
from archive.commands.options import ArchiveOption, JsonOption
from archive.commands.output import say, say_json


def undo(
    entry: Annotated[
        int | None,
        typer.Argument(metavar="[N]", help="An entry of `archive history`; else the latest."),
    ] = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Take back an import, edit, removal, merge or split."""
    with archive.Archive(folder) as opened:
        report = opened.undo(entry)
    if json:
        say_json(asdict(report))
        return
    undone = report.entry
    say(f"Undid entry {undone.number}, {undone.description}. Changes: {report.restored:,}")
    if report.kept:
        say(
            "These changes were not taken back: they were changed again since, or are restrictions,"
        )
        say("which only `archive edit ITEM --access LEVEL` lifts.")
        print_changes(report.kept)
