from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption, PlotOption
from archive.commands.output import answer_each, say, say_json, say_table
from archive.commands.progress import progress_bar
from indexer.errors import FonesError

if TYPE_CHECKING:
    from archive.studies.families.reading import Family
    from query.variants.stack import Stack

_Asked = tuple[str, "Family | None", "Stack | None"]


def families(
    items: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ITEM]...", help="Show only the families of these."),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option("--move-to", metavar="ITEM", help="Move the items to this one's family."),
    ] = None,
    detach: Annotated[
        bool, typer.Option("--detach", help="Move the items to a family of their own.")
    ] = False,
    name: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help='Name the item\'s family; "" takes its name away.'),
    ] = None,
    plot: PlotOption = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Group the performances of each melody, whatever their titles; or correct or name a group."""
    if (to is not None) + detach > bool(items):
        raise FonesError("name the items to move, and give either --move-to ITEM or --detach")
    if name is not None and (not items or (len(items) > 1 and to is None and not detach)):
        raise FonesError("--name needs one item of the family, or the family's id")
    with archive.Archive(folder) as opened:
        if opened.database.writable:
            with progress_bar() as show:
                opened.find_families(on_progress=show)
        if items and (to is not None or detach):
            opened.move_to_family(*items, to=to)
        if items and name is not None:
            opened.name_family(items[0], name)
        shown = [] if items else opened.families()

        def ask(item: str) -> _Asked:
            family = opened.family(item)
            shown.extend([family] if family and family not in shown else [])
            return item, family, opened.family_stack(item) if json else None

        try:
            if items:
                answer_each(items, ask, _asked_json if json else None, _print_asked)
            elif json:
                say_json({"families": [family.as_json() for family in shown]})
            else:
                _print(shown)
        finally:
            if plot:
                from archive.plots.studies import plot_families

                plot_families(shown, plot)


def _asked_json(asked: _Asked) -> dict[str, Any]:
    item, family, stack = asked
    return {
        "source": item,
        "family": family and family.as_json(),
        "stack": stack and stack.as_json(),
    }


def _print_asked(asked: _Asked) -> None:
    item, family, _ = asked
    _print([family]) if family else say(f"{item}: no other performance of this tune is known.")


def _print(found: Sequence["Family"]) -> None:
    if not found:
        say("No two items were found to be the same tune.")
        return
    rows = [
        (
            "" if number else family.id,
            "" if number else family.name or "",
            "" if number else len(family.members),
            member.title,
            "by hand" if member.confirmed else f"{member.strength:.2f}",
            member.id,
        )
        for family in found
        for number, member in enumerate(family.members)
    ]
    say_table([("family", "name", "size", "title", "link", "id"), *rows], right={2, 4})
