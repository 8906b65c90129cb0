from typing import TYPE_CHECKING, Annotated, Literal

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption, WhereOption, conditions
from archive.commands.output import say, say_json, say_table

if TYPE_CHECKING:
    from archive.catalogue.search.results import SearchResult

_COLUMNS = ("title", "performer", "place", "date")
_FACET_VALUES_SHOWN = 15

Sort = Literal["relevance", "title", "year", "-year"]


def search(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORDS", help="With none, every item is listed.")
    ] = None,
    where: WhereOption = None,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="How many items to list.")] = 20,
    offset: Annotated[int, typer.Option(min=0, metavar="N", help="How many to skip.")] = 0,
    sort: Annotated[Sort, typer.Option(case_sensitive=False, help="The order.")] = "relevance",
    facet: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="Count this field's values.")
    ] = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Search the catalogue's text, in any case, accents or script."""
    with archive.Archive(folder) as opened:
        result = opened.search(
            " ".join(words or ()),
            where=conditions(where),
            top=top,
            offset=offset,
            sort=sort,
            facets=facet or (),
        )
    if json:
        say_json(result.as_json())
    else:
        _print(result)


def _print(result: "SearchResult") -> None:
    shown = f"; {len(result.hits):,} shown" if len(result.hits) < result.total else ""
    say(f"Items found: {result.total:,}{shown}")
    items = [hit.item for hit in result.hits]
    columns = [name for name in _COLUMNS if any(name in item.metadata for item in items)]
    rows = [
        (*("; ".join(item.metadata.get(name, ())) for name in columns), item.access, item.id)
        for item in items
    ]
    if rows:
        say_table([(*columns, "access", "id"), *rows])
    for field, values in result.facets.items():
        say()
        say(field)
        say_table(
            (
                ("", each.count, each.value, f"({each.computed} computed)" if each.computed else "")
                for each in values[:_FACET_VALUES_SHOWN]
            ),
            right={1},
        )
        if len(values) > _FACET_VALUES_SHOWN:
            say(f"  and {len(values) - _FACET_VALUES_SHOWN:,} more, which --json lists")
