from typing import TYPE_CHECKING, Annotated

import typer

import archive
from archive.commands.options import (
    ArchiveOption,
    JsonOption,
    PlotOption,
    TopOption,
    WhereOption,
    conditions,
)
from archive.commands.output import answer_each, clock, say, say_table
from query.similarity.kinds import By

if TYPE_CHECKING:
    from archive.queries.answers import Answer, Match


def similar(
    items: Annotated[
        list[str],
        typer.Argument(metavar="ITEM...", help="An id, a path or a file's name; or a motif's id."),
    ],
    top: TopOption = 10,
    by: Annotated[By, typer.Option(case_sensitive=False, help="What to compare.")] = By.ALL,
    where: WhereOption = None,
    plot: PlotOption = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """List the other songs nearest to stored ones."""
    wanted, answers = conditions(where), []
    with archive.Archive(folder) as opened:

        def ask(item: str) -> "Answer":
            answers.append(opened.similar(item, top=top, by=by.value, where=wanted))
            return answers[-1]

        try:
            answer_each(items, ask, (lambda each: each.as_json()) if json else None, print_similar)
        finally:
            if plot and answers:
                from archive.plots.similarity import plot_similar

                shown = [x.id for each in answers for x in each.matches]
                plot_similar(answers, plot, opened.people.masking(shown))


def print_similar(answer: "Answer") -> None:
    if not answer.matches:
        say(f"{answer.source}: there is no other song to compare it with.")
        return
    say(f"Nearest to {answer.source}:")
    matches = answer.matches
    kinds = [kind for kind in matches[0].scores if any(m.scores[kind] is not None for m in matches)]
    rows = [
        (
            rank,
            match.title,
            two_places(match.score),
            *(two_places(match.scores[kind]) for kind in kinds),
            passage_of(match),
            "" if match.transposition_cents is None else f"{match.transposition_cents:+.0f} cents",
            match.id,
        )
        for rank, match in enumerate(matches, start=1)
    ]
    header = ("rank", "title", "score", *kinds, "passage", "transposition", "id")
    say_table([header, *rows], right={0, *range(2, len(header) - 1)})
    if any(match.scores[kind] is None for match in matches for kind in kinds):
        say("A dash means that it was not measured.")


def two_places(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"


def passage_of(match: "Match") -> str:
    return f"{clock(match.start_s)}-{clock(match.end_s or 0)}" if match.tempo_ratio else ""
