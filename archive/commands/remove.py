import archive
from archive.commands.options import ArchiveOption, ItemsArgument, JsonOption
from archive.commands.output import answer_each, say


def remove(items: ItemsArgument, folder: ArchiveOption = None, json: JsonOption = False) -> None:
    """Take items out of the catalogue. Their files are not touched."""
    with archive.Archive(folder) as opened:
        answer_each(
            items,
            opened.remove,
            (lambda item: {"source": item.source and str(item.source), "removed": item.id})
            if json
            else None,
            lambda item: say(f"Removed {item.id}, {item.title}; `archive undo` brings it back."),
        )
