from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import archive
from archive.commands.changes import print_changes, print_ending, print_exposed
from archive.commands.options import (
    AllowPublishingOption,
    ArchiveOption,
    DryRunOption,
    JsonOption,
)
from archive.commands.output import complain, say, say_json, say_table

if TYPE_CHECKING:
    from archive.catalogue.fields import FieldReport

fields = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="List, rename, merge and check the fields."
)
Name = Annotated[str, typer.Argument(metavar="FIELD")]


@fields.command("list")
def list_(folder: ArchiveOption = None, json: JsonOption = False) -> None:
    """List the fields in use, and the headings that lead to them."""
    with archive.Archive(folder) as opened:
        found = opened.fields()
    if json:
        say_json({"fields": list(map(asdict, found))})
        return
    rows = [
        (
            each.name,
            f"{each.items:,}",
            "yes" if each.published else "no",
            "; ".join(
                ["your own"] * each.is_own
                + ["a facet"] * each.facet
                + [f"also headed {', '.join(each.headings)}"] * bool(each.headings)
                + [f"may be merged into {each.looks_like}"] * bool(each.looks_like)
            ),
        )
        for each in found
    ]
    say_table([("field", "items", "published", ""), *rows], right={1})


@fields.command()
def rename(
    field: Name,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    allow_publishing: AllowPublishingOption = False,
    dry_run: DryRunOption = False,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Give a field another name."""
    with archive.Archive(folder) as opened:
        report = opened.rename_field(
            field, name, allow_publishing=allow_publishing, dry_run=dry_run
        )
    _print(report, dry_run=dry_run, json=json)


@fields.command()
def merge(
    field: Name,
    into: Annotated[str, typer.Argument(metavar="INTO")],
    allow_publishing: AllowPublishingOption = False,
    dry_run: DryRunOption = False,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Move all of a field's values into another."""
    with archive.Archive(folder) as opened:
        report = opened.merge_fields(
            field, into, allow_publishing=allow_publishing, dry_run=dry_run
        )
    _print(report, dry_run=dry_run, json=json)


@fields.command()
def facet(
    field: Name,
    off: Annotated[bool, typer.Option("--off", help="Offer it no longer.")] = False,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Have the web site offer a field as a facet."""
    with archive.Archive(folder) as opened:
        name = opened.set_facet(field, shown=not off)
    if json:
        say_json({"field": name, "facet": not off})
    else:
        say(f"{name} is {'not among your facets' if off else 'now a facet'}.")


@fields.command()
def check(folder: ArchiveOption = None, json: JsonOption = False) -> None:
    """List the dates and coordinates that were not understood, or cannot be."""
    with archive.Archive(folder) as opened:
        found = opened.check_fields()
    if json:
        say_json({"problems": list(map(asdict, found))})
    elif found:
        say_table((each.id, each.problem) for each in found)
    else:
        say("Every date and coordinate was understood.")


def _print(report: "FieldReport", *, dry_run: bool, json: bool) -> None:
    if json:
        say_json(asdict(report))
        return
    print_changes(report.preview)
    for item_id in report.noted:
        complain(f"{item_id}: it has a {report.target}, so its {report.source} is in its notes")
    say(f"{report.source} -> {report.target}: items: {report.items:,}")
    print_exposed(report.exposed)
    print_ending(report.number, dry_run=dry_run)
