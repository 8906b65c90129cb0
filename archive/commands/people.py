from typing import Annotated

import typer

import archive
from archive.commands.authorities import NameArgument, SomeItemsArgument, commands_for, print_record
from archive.commands.options import ArchiveOption, JsonOption, WhereOption, conditions
from archive.commands.output import complain
from indexer.errors import FonesError

people = commands_for("people", "List and merge people, and give them public names.")


@people.command()
def edit(
    person: NameArgument,
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The name that heads the record.")
    ] = None,
    public_name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Show others this in place of the name.")
    ] = None,
    anonymous: Annotated[bool, typer.Option("--anonymous", help="Show others no name.")] = False,
    as_typed: Annotated[
        bool, typer.Option("--as-typed", help="Show others the name as typed again.")
    ] = False,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Name a person's record, or say what others are shown. Then publish again."""
    from archive.catalogue.disclosure import public_name_of

    if (public_name is not None) + anonymous + as_typed > 1:
        raise FonesError("give only one of --public-name, --anonymous and --as-typed")
    shown = as_typed if anonymous or as_typed else public_name
    with archive.Archive(folder) as opened:
        record = opened.people.edit(person, name=name, public_name=shown)
        print_record(opened.people.show(record.id), json=json)
        for each in opened.people.alike(record.id):
            doubt = f"{each.record.name} ({each.record.id}) may be the same person"
            is_withheld = each.record.public_name is None and not public_name_of(
                opened.database, [each.record]
            )
            complain(f"{doubt}, and so is not named in public either." if is_withheld else doubt)
    if shown is not None:
        complain("A published archive changes when you run `archive publish` again.")


@people.command()
def separate(
    person: NameArgument,
    items: SomeItemsArgument = None,
    where: WhereOption = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Say that some items have another person of the same name."""
    with archive.Archive(folder) as opened:
        other = opened.people.separate(person, items or (), where=conditions(where))
        print_record(opened.people.show(other.id), json=json)
