from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import archive
from archive.commands.authorities import ask_about_names
from archive.commands.changes import (
    column_in_words,
    import_json,
    print_changes,
    print_ending,
    print_import_problems,
    print_import_summary,
)
from archive.commands.options import (
    AllowPublishingOption,
    ArchiveOption,
    DryRunOption,
    EncodingOption,
    JsonOption,
    MapOption,
    WhereOption,
    conditions,
    mapping,
)
from archive.commands.output import answer_each, say, say_table

if TYPE_CHECKING:
    from archive.catalogue.sheets.importing import ImportReport
    from archive.catalogue.sheets.table import Layout

_EXAMPLE_CHARACTERS = 50

metadata = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Import or export the catalogue as a table."
)
Table = Annotated[str, typer.Argument(metavar="TABLE", help="A workbook, or a CSV or TSV file.")]
SheetOption = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")]


@metadata.command()
def columns(
    table: Table,
    mapped: MapOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Show how a table's columns would be understood."""
    with archive.Archive(folder) as opened:
        answer_each(
            [table],
            partial(opened.table_layout, mapping=mapping(mapped), sheet=sheet, encoding=encoding),
            (lambda layout: {"source": table, **asdict(layout)}) if json else None,
            _print_layout,
        )


@metadata.command("import")
def import_(
    table: Table,
    dry_run: DryRunOption = False,
    mapped: MapOption = None,
    allow_publishing: AllowPublishingOption = False,
    keep_unmatched: Annotated[
        bool,
        typer.Option("--keep-unmatched", help="Keep other rows as records that await their sound."),
    ] = False,
    times: Annotated[
        Literal["min:sec", "as-written"] | None,
        typer.Option(help="How to read a track list's times, where both ways fit."),
    ] = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Apply a table or a track list, whole or not at all."""
    with archive.Archive(folder, create=keep_unmatched and not dry_run) as opened:
        apply = partial(
            opened.import_metadata,
            mapping=mapping(mapped),
            sheet=sheet,
            encoding=encoding,
            times=times,
            keep_unmatched=keep_unmatched,
            allow_publishing=allow_publishing,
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
    print_ending(report.number, dry_run=dry_run)


def _print_layout(layout: "Layout") -> None:
    sheet = f" of the sheet {layout.sheet!r}" if layout.sheet else ""
    say(f"The headings are in row {layout.header_row}{sheet}.")
    say_table(
        (each.heading, *column_in_words(each), " | ".join(each.examples)[:_EXAMPLE_CHARACTERS])
        for each in layout.columns
    )
    if layout.other_sheets:
        say(f"Other sheets: {', '.join(layout.other_sheets)}")
    if not layout.names_items:
        say("No column names the items; say which does with --map HEADING=file.")
