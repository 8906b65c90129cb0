from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

import archive
from archive.commands.authorities import ask_about_names
from archive.commands.changes import (
    import_json,
    print_changes,
    print_import_problems,
    print_import_summary,
)
from archive.commands.options import (
    ArchiveOption,
    EncodingOption,
    JsonOption,
    WhereOption,
    conditions,
)
from archive.commands.output import answer_each, say

if TYPE_CHECKING:
    from archive.catalogue.sheets.importing import ImportReport

metadata = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Import or export the catalogue as a table."
)
Table = Annotated[str, typer.Argument(metavar="TABLE", help="A workbook, or a CSV or TSV file.")]


@metadata.command("import")
def import_(
    table: Table,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the changes, and make none.")
    ] = False,
    keep_unmatched: Annotated[
        bool,
        typer.Option("--keep-unmatched", help="Keep other rows as records that await their sound."),
    ] = False,
    encoding: EncodingOption = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Apply a table, whole or not at all."""
    with archive.Archive(folder, create=keep_unmatched and not dry_run) as opened:
        apply = partial(
            opened.import_metadata,
            encoding=encoding,
            keep_unmatched=keep_unmatched,
            dry_run=dry_run,
        )
        answer_each([table], apply, import_json if json else None, partial(_print, dry_run=dry_run))
        ask_about_names(opened)


@metadata.command()
def export(
    table: Table, where: WhereOption = None, folder: ArchiveOption = None, json: JsonOption = False
) -> None:
    """Write a table that can be edited and imported again."""
    with archive.Archive(folder) as opened:
        answer_each(
            [table],
            partial(opened.export_metadata, where=conditions(where)),
            (lambda items: {"source": table, "items": items}) if json else None,
            lambda items: say(f"{table}: items written: {items:,}"),
        )


def _print(report: "ImportReport", *, dry_run: bool) -> None:
    print_changes(report.preview)
    print_import_problems(report)
    print_import_summary(report)
    if dry_run:
        say("This was a dry run: nothing was changed.")
    elif report.number:
        say(f"To take it back: archive undo {report.number}")
