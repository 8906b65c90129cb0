from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

import archive
from archive.commands.changes import print_changes
from archive.commands.options import ArchiveOption, JsonOption
from archive.commands.output import answer_each, say, say_json, say_table


def history(
    item: Annotated[
        str | None, typer.Argument(metavar="[ITEM]", help="List the changes to this item.")
    ] = None,
    entry: Annotated[
        int | None, typer.Option(min=1, max=2**62, metavar="N", help="List this entry's changes.")
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, max=2**62, metavar="N", help="How many entries to list.")
    ] = 20,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """List what has been changed, and when."""
    with archive.Archive(folder) as opened:
        if subject := entry or item:
            answer_each(
                [str(subject)],
                lambda _: opened.changes(subject),
                (lambda found: {"source": str(subject), "changes": list(map(asdict, found))})
                if json
                else None,
                partial(print_changes, numbered=True),
            )
            return
        entries = opened.history(top)
    if json:
        say_json({"entries": list(map(asdict, entries))})
    elif not entries:
        say("Nothing has been changed yet.")
    else:
        rows = [
            (
                each.number,
                each.made_at,
                each.made_by or "",
                f"{each.changes:,}",
                each.description
                + (f" (in the bag {each.from_bag})" if each.from_bag else "")
                + (f" (undone by {each.undone_by})" if each.undone_by else ""),
            )
            for each in entries
        ]
        say_table([("entry", "when (UTC)", "who", "changes", "what"), *rows], right={0, 3})
