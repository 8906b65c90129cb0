from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption, PlotOption
from archive.commands.output import answer_each, percent, say, say_json, say_table
from archive.commands.progress import progress_bar
from indexer.errors import FonesError

if TYPE_CHECKING:
    from archive.studies.families.reading import Family, FamilyMember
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
            return item, family, opened.family_stack(item)

        try:
            if items:
                answer_each(items, ask, _asked_json if json else None, _print_asked)
            elif json:
                say_json({"families": [family.as_json() for family in shown]})
            else:
                _print(shown)
        finally:
            if plot:
                _plot(opened, shown, plot, is_asked=bool(items))


def _plot(
    opened: "archive.Archive", shown: Sequence["Family"], path: Path, *, is_asked: bool
) -> None:
    from archive.plots.studies import plot_families
    from archive.plots.variants import plot_stack

    mask = opened.people.masking([x for each in shown for x in each.member_ids])
    if is_asked and len(shown) == 1 and (stack := opened.family_stack(shown[0].id)):
        items = {row.id: opened.item(row.id) for row in stack.rows}
        plot_stack(shown[0], stack, items, path, mask=mask)
    else:
        plot_families(shown, path, mask)


def _asked_json(asked: _Asked) -> dict[str, Any]:
    item, family, stack = asked
    return {
        "source": item,
        "family": family and family.as_json(),
        "stack": stack and stack.as_json(),
    }


def _print_asked(asked: _Asked) -> None:
    item, family, stack = asked
    if not family:
        say(f"{item}: no other performance of this tune is known.")
        return
    say(f"{family.title} ({family.id}): {len(family.members):,} performances, most typical first")
    shares = {row.id: percent(row.agreement) for row in stack.rows} if stack else {}
    rows = [(x.title, shares.get(x.id, "-"), _link(x), x.id) for x in family.members]
    say_table([("title", "as usual", "link", "id"), *rows], right={1, 2})
    if stack and (variable := [x for x in stack.regions if x.kind == "variable"]):
        spans = ", ".join(f"{x.start_s:.1f}-{x.end_s:.1f}" for x in variable)
        say(f"Variable places, in seconds of the first without its repeats: {spans}")


def _link(member: "FamilyMember") -> str:
    return "by hand" if member.confirmed else f"{member.strength:.2f}"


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
            _link(member),
            member.id,
        )
        for family in found
        for number, member in enumerate(family.members)
    ]
    say_table([("family", "name", "size", "title", "link", "id"), *rows], right={2, 4})
