from pathlib import Path
from typing import Annotated, Literal

import typer

import archive
from archive.commands.changes import print_holds
from archive.commands.options import ArchiveOption, ItemArgument, JsonOption
from archive.commands.output import answer_each, say

labels = typer.Typer(
    help="Correct items, segments and motifs through Audacity label tracks.", no_args_is_help=True
)

Kind = Literal["items", "segments", "motifs"]


KindArgument = Annotated[Kind, typer.Argument(help="What the labels mark.")]
FileArgument = Annotated[Path, typer.Argument(help="The label track, a .txt file.")]


@labels.command("export")
def _export(
    kind: KindArgument,
    item: ItemArgument,
    file: FileArgument,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Write a new label track, to open with Audacity's File > Import > Labels."""
    with archive.Archive(folder) as opened:
        answer_each(
            [item],
            lambda _: opened.export_labels(kind, item, file),
            (lambda count: {"source": item, "file": str(file), "labels": count}) if json else None,
            lambda count: say(f"{file}: {count} label{'s' * (count != 1)} written"),
        )


@labels.command("import")
def _import(
    kind: KindArgument,
    item: ItemArgument,
    file: FileArgument,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Apply a label track as a correction, which `archive undo` takes back."""
    with archive.Archive(folder) as opened:
        answer_each(
            [item],
            lambda _: opened.import_labels(kind, item, file),
            (lambda count: {"source": item, "file": str(file), "changes": count}) if json else None,
            lambda count: say(
                f"{kind} corrected; `archive undo` takes it back" if count else "nothing changed"
            ),
        )
        if kind == "items":
            print_holds(opened.item(str(song.id)) for song in opened.split(item).songs)
