from typing import Annotated

import typer

import archive
from archive.commands.authorities import NameArgument, commands_for, print_record
from archive.commands.options import ArchiveOption, JsonOption
from archive.commands.output import complain

places = commands_for("places", "List, link, add and correct places.")

_Greek = Annotated[str | None, typer.Option(metavar="NAME", help="Its main Greek name.")]
_Turkish = Annotated[str | None, typer.Option(metavar="NAME", help="Its main Turkish name.")]
_English = Annotated[str | None, typer.Option(metavar="NAME", help="Its main English name.")]
_Added = Annotated[
    list[str] | None, typer.Option("--add-name", metavar="NAME", help="May be repeated.")
]
_At = Annotated[
    str | None, typer.Option(metavar="LAT,LON", help="Its position, such as 35.60,34.38.")
]


@places.command()
def add(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    greek: _Greek = None,
    turkish: _Turkish = None,
    english: _English = None,
    added: _Added = None,
    at: _At = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Add a place that the gazetteer lacks."""
    with archive.Archive(folder) as opened:
        place = opened.places.add(
            name, greek=greek, turkish=turkish, english=english, add_names=added or (), position=at
        )
        print_record(opened.places.show(place.id), json=json)
        if len(opened.places.named(name)) > 1:
            complain("Other places have this name too; see `archive places questions`.")


@places.command()
def edit(
    name: NameArgument,
    greek: _Greek = None,
    turkish: _Turkish = None,
    english: _English = None,
    added: _Added = None,
    dropped: Annotated[
        list[str] | None,
        typer.Option("--drop-name", metavar="NAME", help="A wrong name; may be repeated."),
    ] = None,
    at: _At = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Correct a place's names or position. What was typed on items stays."""
    with archive.Archive(folder) as opened:
        place = opened.places.edit(
            name,
            greek=greek,
            turkish=turkish,
            english=english,
            add_names=added or (),
            drop_names=dropped or (),
            position=at,
        )
        print_record(opened.places.show(place.id), json=json)
