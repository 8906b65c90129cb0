from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

import archive
from archive.commands.options import ArchiveOption, ItemArgument, JsonOption
from archive.commands.output import answer_each, say, say_table
from archive.text.times import clock, seconds

if TYPE_CHECKING:
    from archive.store.timed_notes import TimedNote

notes = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Put notes on moments of a recording."
)
NoteId = Annotated[str, typer.Argument(metavar="NOTE", help="Its id, as `notes list` gives it.")]


@notes.command()
def add(
    item: ItemArgument,
    time: Annotated[
        str, typer.Argument(metavar="TIME", help="From the recording's start, such as 1:20.")
    ],
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    end: Annotated[
        str | None, typer.Option("--to", metavar="TIME", help="Where the passage ends.")
    ] = None,
    release: Annotated[bool, typer.Option("--release", help="Let it be published.")] = False,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Add a note to a moment or a passage."""
    start_s, end_s = seconds(time), seconds(end) if end else None
    with archive.Archive(folder) as opened:
        own = opened.notes
        _answer(
            item, lambda: [own.add(item, start_s, text, end_s=end_s, release=release)], json=json
        )


@notes.command("list")
def list_(item: ItemArgument, folder: ArchiveOption = None, json: JsonOption = False) -> None:
    """List an item's notes, in order of time."""
    with archive.Archive(folder) as opened:
        _answer(item, lambda: opened.notes.of(item), json=json)


@notes.command()
def edit(
    note: NoteId,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="Its new words.")] = None,
    release: Annotated[
        bool | None, typer.Option("--release/--withdraw", help="Whether it may be published.")
    ] = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Reword a note, or release or withdraw it."""
    with archive.Archive(folder) as opened:
        _answer(note, lambda: [opened.notes.edit(note, text=text, released=release)], json=json)


@notes.command()
def remove(note: NoteId, folder: ArchiveOption = None, json: JsonOption = False) -> None:
    """Remove a note."""
    with archive.Archive(folder) as opened:
        _answer(note, lambda: [opened.notes.remove(note)], json=json)
    if not json:
        say("Removed. To take that back: archive undo")


def _answer(source: str, work: Callable[[], Sequence["TimedNote"]], *, json: bool) -> None:
    from archive.catalogue.timed_notes import note_json

    def as_json(found: Sequence["TimedNote"]) -> dict[str, object]:
        return {"source": source, "timed_notes": list(map(note_json, found))}

    answer_each([source], lambda _: work(), as_json if json else None, _print)


def _print(found: Sequence["TimedNote"]) -> None:
    rows = [
        (
            x.id,
            clock(x.start_s),
            clock(x.end_s) if x.end_s else "",
            "yes" if x.released else "no",
            x.text,
        )
        for x in found
    ]
    if rows:
        say_table([("id", "from", "to", "released", "note"), *rows], right={1, 2})
    else:
        say("There are no notes.")
