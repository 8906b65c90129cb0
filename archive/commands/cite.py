from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import archive
from archive.commands.options import ArchiveOption, ItemsArgument, JsonOption
from archive.commands.output import answer_each, say

if TYPE_CHECKING:
    from archive.exports.citations import Citation

_FORMS = ("text", "bibtex", "ris")


def cite(
    items: ItemsArgument,
    form: Annotated[
        Literal["text", "bibtex", "ris"], typer.Option("--format", case_sensitive=False)
    ] = "text",
    name: Annotated[str | None, typer.Option(help="The archive's name.")] = None,
    url: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="That of its public site.")
    ] = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Print citations, as text, BibTeX or RIS."""

    def as_json(citation: "Citation") -> dict[str, object]:
        return asdict(citation) | {each: getattr(citation, each) for each in _FORMS}

    def as_text(citation: "Citation") -> None:
        for line in getattr(citation, form).splitlines():
            say(line)

    with archive.Archive(folder) as opened:
        work = partial(opened.cite, name=name, url=url)
        answer_each(items, work, as_json if json else None, as_text)
