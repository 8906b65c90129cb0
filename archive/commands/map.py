from typing import Annotated

import typer

import archive
from archive.commands.authorities import WordsArgument, print_census
from archive.commands.options import ArchiveOption, JsonOption, PlotOption, WhereOption, conditions


def map(  # noqa: A001
    words: WordsArgument = None,
    where: WhereOption = None,
    tune: Annotated[
        str | None, typer.Option(metavar="ITEM", help="Only the tune family of this item.")
    ] = None,
    plot: PlotOption = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """List where the items of a search were recorded, and draw them on a map of Cyprus."""
    from archive.catalogue.disclosure import caption

    text, asked, named = " ".join(words or ()), conditions(where), conditions(where)
    with archive.Archive(folder) as opened:
        if tune is not None:
            family = opened.family(tune)
            asked.append(("family", family.id) if family else ("id", opened.item(tune).id))
            named.insert(0, ("title", (family or opened.item(tune)).title or ""))
        census = opened.places.list(text, where=asked)
        title = caption(opened.database, text, named)
    print_census(census, "places", json=json)
    if plot:
        from archive.plots.places import plot_map

        plot_map(census, plot, title)
