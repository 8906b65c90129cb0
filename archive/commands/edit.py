import json as json_text
import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

import archive
from archive.commands.authorities import ask_about_names
from archive.commands.changes import print_changes, print_holds
from archive.commands.editing_many import SIGNS, edit_many
from archive.commands.options import (
    ArchiveOption,
    DryRunOption,
    JsonOption,
    WhereOption,
    conditions,
    pair,
)
from archive.commands.output import answer_each, complain, say
from indexer.errors import FonesError

if TYPE_CHECKING:
    from archive.store.log import Change


def edit(
    item: Annotated[
        str | None, typer.Argument(metavar="ITEM", help="An id or a file; none with --where.")
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FIELD=VALUE]...", help="An empty value clears it; += adds, -= removes."
        ),
    ] = None,
    access: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="restricted, metadata or public.")
    ] = None,
    embargo: Annotated[
        str | None, typer.Option(metavar="DATE", help='Keep it back until this day; "" ends that.')
    ] = None,
    lift: Annotated[
        bool, typer.Option("--lift", help="Overrule restrictions made under other items or copies.")
    ] = False,
    new_field: Annotated[
        bool, typer.Option("--new-field", help="Allow a field that the archive does not have yet.")
    ] = False,
    correct: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Such as tonic_hz=146.8, speed=2 or channel=right."),
    ] = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD[=VALUE]", help="Enter what its file or a model suggests."),
    ] = None,
    reject: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD[=VALUE]", help="Withdraw such a suggestion for good."),
    ] = None,
    where: WhereOption = None,
    dry_run: DryRunOption = False,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Change the fields or the access of an item, or of all that fit a filter."""
    if where and item:
        values = [item, *(values or ())]
        item = None
    elif not (where or item):
        raise FonesError("say which item to edit, or which items with --where FIELD=VALUE")
    decided = {"access": access, "embargo": embargo}
    edits = {name: [value] for name, value in decided.items() if value is not None}
    for field, value in map(pair, values or ()):
        edits.setdefault(field, []).append(value)
    of_stream_first = sorted(map(pair, correct or ()), key=lambda each: each[0] != "stream")
    corrections = {key: _value(text) for key, text in of_stream_first}
    if not (edits or corrections or accept or reject):
        raise FonesError("say what to change, such as title=Dillirga or --access public")
    with archive.Archive(folder) as opened:
        if not item or dry_run or any(name.endswith(SIGNS) for name in edits):
            verdicts = {"accept": _verdicts(accept), "reject": _verdicts(reject)}
            chosen = {"items": [item] if item else [], "where": conditions(where), "lift": lift}
            options = {"corrections": corrections, "new_fields": new_field, "dry_run": dry_run}
            edit_many(opened, edits, json=json, **chosen, **options, **verdicts)
            return

        def apply(item: str) -> list["Change"]:
            with opened.database.transaction():
                earlier = len(opened.changes(item))
                # First, so that an access is decided on the channel that is chosen with it.
                for key, value in corrections.items():
                    opened.correct(item, key, value)
                _decide(opened, item, accept, reject)
                opened.edit(item, edits, new_fields=new_field, lift=lift)
                return opened.changes(item)[earlier:]

        def as_json(_: object) -> dict[str, Any]:
            return opened.show(item).as_json()

        answer_each([item], apply, as_json if json else None, _print)
        print_holds([edited := opened.item(item)])
        if values:
            ask_about_names(opened, edited.id)


def _decide(
    opened: "archive.Archive", item: str, accept: list[str] | None, reject: list[str] | None
) -> None:
    for texts, decide in ((reject, opened.reject_suggestion), (accept, opened.accept_suggestion)):
        for field, value in _verdicts(texts):
            decide(item, field, value)


def _verdicts(texts: list[str] | None) -> list[tuple[str, str | None]]:
    pairs = (text.partition("=") for text in texts or ())
    return [(field.strip(), value.strip() or None) for field, _, value in pairs]


def _value(text: str) -> Any:
    try:
        number = re.sub(r"^(\d+),(\d+)$", r"\1.\2", text)  # A decimal comma.
        value = json_text.loads(number or "null")
        json_text.dumps(value, allow_nan=False)  # NaN and 1e999 stay text, and are refused.
        return value
    except ValueError:
        return text


def _print(changes: list["Change"]) -> None:
    from archive.catalogue.doubts import problems_of

    print_changes(changes)
    for problem in problems_of({x.name: x.new for x in changes if x.kind == "value"}):
        complain(problem)
    if not changes:
        say("Nothing needed changing.")
