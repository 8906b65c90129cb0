from typing import TYPE_CHECKING, Annotated

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption
from archive.commands.output import answer_each, say, say_json, say_table
from indexer.errors import FonesError

if TYPE_CHECKING:
    from archive.catalogue.merging import Copy


def merge(
    keep: Annotated[
        str | None, typer.Argument(metavar="[KEEP]", help="The item that stays.")
    ] = None,
    copies: Annotated[
        list[str] | None, typer.Argument(metavar="[COPY]...", help="Those that join it.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Merge every copy that is listed.")] = False,
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Merge though the sound was not recognised.")
    ] = False,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Merge copies of one sound into one item. With no items, list the copies."""
    if keep and (every or not copies):
        raise FonesError("give the item to keep and its copy, or --all alone")
    with archive.Archive(folder) as opened:
        if not (keep or every):
            _list(opened.copies(), json=json)
            return
        if keep:
            masters = dict.fromkeys(copies or (), keep)
        else:
            masters = {each.copy.id: each.master.id for each in opened.copies()}
        answer_each(
            list(masters),
            lambda copy: (copy, opened.merge(masters[copy], copy, anyway=anyway)),
            (lambda done: {"source": done[0], "merged_into": done[1].id}) if json else None,
            lambda done: say(
                f"{done[0]}: merged into {done[1].id}, which is {done[1].published_as}"
            ),
        )


def _list(copies: list["Copy"], *, json: bool) -> None:
    rows = [
        (each.master.id, str(each.master.source), each.copy.id, str(each.copy.source))
        for each in copies
    ]
    keys = ("keep", "keep_source", "copy", "copy_source")
    if json:
        say_json({"copies": [dict(zip(keys, row, strict=True)) for row in rows]})
    elif rows:
        say_table([("keep", "", "copy", ""), *rows])
        say("Merge one with `archive merge KEEP COPY`, or all with `archive merge --all`.")
    else:
        say("No two items hold the same sound.")
