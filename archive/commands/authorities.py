"""What the commands on places and on people share."""

from typing import TYPE_CHECKING, Annotated

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption, WhereOption, conditions
from archive.commands.output import complain, say, say_json, say_table

if TYPE_CHECKING:
    from archive.catalogue.authorities.reading import Census, Listed, Question
    from archive.catalogue.authorities.records import Record
    from archive.registers import People, Places

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="Any of its names, or its id.")]
WordsArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[WORD]...", help="Only the items with these words.")
]
SomeItemsArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[ITEM]...", help="Only in these items.")
]
_MOST_QUESTIONS = 5


def commands_for(key: str, summary: str) -> typer.Typer:
    """`key` is "places" or "people"."""
    app = typer.Typer(no_args_is_help=True, help=summary)

    def records(opened: "archive.Archive") -> "Places | People":
        return getattr(opened, key)

    @app.command("list")
    def list_records(
        words: WordsArgument = None,
        where: WhereOption = None,
        folder: ArchiveOption = None,
        json: JsonOption = False,
    ) -> None:
        """List those of all items, or of a search, commonest first."""
        with archive.Archive(folder) as opened:
            census = records(opened).list(" ".join(words or ()), where=conditions(where))
        print_census(census, key, json=json)

    @app.command()
    def show(name: NameArgument, folder: ArchiveOption = None, json: JsonOption = False) -> None:
        """Show every record that a name may mean."""
        with archive.Archive(folder) as opened:
            meant = records(opened).named(name) or (records(opened).find(name),)
            for each in meant:
                print_record(records(opened).show(each.id), json=json)

    @app.command()
    def questions(folder: ArchiveOption = None, json: JsonOption = False) -> None:
        """List the names that are not linked, with the records that each may mean."""
        with archive.Archive(folder) as opened:
            asked = records(opened).list().questions
            if json:
                say_json({"questions": [each.as_json() for each in asked]})
                return
            for each in asked:
                _print_question(opened, each)
        hint = f"Answer with `archive {key} link NAME ID`"
        adding = ", or add a place with `archive places add NAME`" * (key == "places")
        say(f"{hint}{adding}." if asked else "Every name is linked.")

    @app.command()
    def link(
        name: Annotated[str, typer.Argument(metavar="NAME", help="As it was typed.")],
        to: Annotated[str, typer.Argument(metavar="ID", help="The record's id, or its name.")],
        items: SomeItemsArgument = None,
        where: WhereOption = None,
        folder: ArchiveOption = None,
    ) -> None:
        """Say which record a name means: wherever it is not linked, or in some items."""
        with archive.Archive(folder) as opened:
            count = records(opened).link(name, to, items or (), where=conditions(where))
            say(f"{name} is linked to {_in_full(records(opened).find(to))}. Items: {count:,}")

    @app.command()
    def merge(
        keep: Annotated[str, typer.Argument(metavar="KEEP", help="A name or an id.")],
        other: Annotated[str, typer.Argument(metavar="OTHER", help="A name or an id.")],
        folder: ArchiveOption = None,
        json: JsonOption = False,
    ) -> None:
        """Make one record of two. `archive undo` parts them again."""
        with archive.Archive(folder) as opened:
            print_record(records(opened).show(records(opened).merge(keep, other).id), json=json)

    return app


def print_census(census: "Census", key: str, *, json: bool) -> None:
    if json:
        say_json(census.as_json(key))
        return
    rows = [(f"{x.items:,}", _in_full(x.record), x.record.id) for x in census.records]
    rows += [(f"{x.items:,}", x.name, "not linked") for x in census.questions]
    rows += [
        (f"{x.items:,}", f"{x.record.name} (by coordinates)", x.record.id) for x in census.spots
    ]
    if rows:
        say_table([("items", "name", "id"), *rows], right={0})
    say(f"Items: {census.total:,}, {key}: {len(census.records):,}")
    if census.questions:
        say(f"`archive {key} questions` lists what the names that are not linked may mean.")


def print_record(listed: "Listed", *, json: bool) -> None:
    if json:
        say_json(listed.as_json())
        return
    record = listed.record
    facts = {
        "names": "; ".join(record.names),
        "position": ", ".join(map(str, record.position or ())),
        "roles": ", ".join(f"{role} ({count:,})" for role, count in listed.roles.items()),
        "public name": "(none)" if record.public_name == "" else record.public_name,
        "items": f"{listed.items:,}",
    }
    say(f"{_in_full(record, public=False)} ({record.id})")
    say_table((f"  {name}", text) for name, text in facts.items() if text)


def ask_about_names(opened: "archive.Archive", item_id: str | None = None) -> None:
    """After a change: the names that may mean several records, and so are linked to none."""
    for key, records in (("places", opened.places), ("people", opened.people)):
        named = records.of_item(item_id) if item_id else records.list().questions
        if names := list(dict.fromkeys(each.name for each in named if len(each.candidates) > 1)):
            listed = "; ".join(names[:_MOST_QUESTIONS]) + "; …" * (len(names) > _MOST_QUESTIONS)
            complain(f"These may each mean several {key}: {listed}. See `archive {key} questions`.")


def _in_full(record: "Record", *, public: bool = True) -> str:
    names = " / ".join((record.name, *record.beside("en")))
    if public and record.public_name is not None:
        return f"{names} (in public: {record.public_name or 'no name'})"
    return names


def _print_question(opened: "archive.Archive", question: "Question") -> None:
    from archive.catalogue.authorities.reading import choices

    offered = choices(opened.database, question)
    asked = "which is it?" if question.candidates else "no place has this name"
    say(f"{question.name} (items: {question.items:,}): {asked}")
    say_table(
        (f"  {x.record.id}", _in_full(x.record), x.whereabouts(), f"items: {x.items:,}")
        for x in offered
    )
