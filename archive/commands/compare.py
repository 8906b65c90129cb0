from typing import TYPE_CHECKING, Annotated, Literal

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption, PlotOption, WhereOption, conditions
from archive.commands.output import answer_each, clock, percent, say, say_table
from archive.commands.similar import two_places
from indexer.errors import FonesError

if TYPE_CHECKING:
    from archive.queries.similar import Comparison
    from query.similarity.groups import GroupComparison
    from query.variants.alignment import Alignment

Using = Literal["tonal", "timbre"]


def compare(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[A B]", help="Two items; with --by, any of the field's values."),
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Compare the groups that this field makes.")
    ] = None,
    using: Annotated[
        Using, typer.Option(case_sensitive=False, help="What to compare groups on.")
    ] = "tonal",
    where: WhereOption = None,
    plot: PlotOption = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Compare two songs, or groups of songs."""
    names = names or []
    if by is None and (len(names) != 2 or where):
        raise FonesError("name two items, or compare groups with --by FIELD")
    with archive.Archive(folder) as opened:

        def songs(first: str) -> "Comparison":
            comparison = opened.compare(first, names[1])
            if plot:
                from archive.plots.similarity import plot_comparison

                plot_comparison(comparison, plot)
            return comparison

        def groups(field: str) -> "GroupComparison":
            comparison = opened.compare_groups(field, *names, using=using, where=conditions(where))
            if plot:
                from archive.plots.similarity import plot_groups

                plot_groups(comparison, plot, opened.people.masking(field=comparison.field))
            return comparison

        as_json = (lambda comparison: comparison.as_json()) if json else None
        if by is None:
            answer_each(names[:1], songs, as_json, _print_songs)
        else:
            answer_each([by], groups, as_json, _print_groups)


def _print_songs(comparison: "Comparison") -> None:
    match, histograms = comparison.match, comparison.histograms
    say(f"{comparison.first.title} ({comparison.first.id}) and {match.title} ({match.id})")
    notes = {kind: "not measured" for kind, score in match.scores.items() if score is None}
    if match.confidence is not None:
        notes["melody"] = f"{percent(match.confidence)} sure that they are one tune"
    if histograms:
        notes["tonal"] = f"with the second moved by {histograms.shift_cents:+z.0f} cents"
    scores = {**match.scores, "all": match.score}
    say_table((kind, two_places(score), notes.get(kind, "")) for kind, score in scores.items())
    if comparison.alignment and (match.confidence or 0) >= 0.5:
        _print_alignment(comparison.alignment)


def _print_alignment(alignment: "Alignment") -> None:
    from archive.plots.melodies import partings

    def shown(span_s: tuple[float, float] | None) -> str:
        return "-".join(dict.fromkeys(map(clock, span_s))) if span_s else "left out"

    rows = [list(map(shown, each)) for each in partings(alignment)]
    say()
    say(
        f"{percent(alignment.first.agreement)} of the first agrees, and "
        f"{percent(alignment.second.agreement)} of the second."
        f"{' They part most at:' if rows else ''}"
    )
    if rows:
        say_table([("first", "second"), *rows])


def _print_groups(comparison: "GroupComparison") -> None:
    sizes = ", ".join(f"{name} ({size:,})" for name, size in comparison.groups.items())
    say(f"{comparison.using.capitalize()} similarity by {comparison.heading}: {sizes}")
    say("Each column from 0.0 to 0.9 is the % of pairs in the step that starts there.")
    steps = len(comparison.distributions[0].counts)
    header = ("group", "with", "pairs", "mean", *(f"{step / steps:.1f}" for step in range(steps)))
    rows = [
        (
            each.first,
            "itself" if each.first == each.second else each.second,
            f"{each.pairs:,}{'*' if each.pairs > sum(each.counts) else ''}",
            two_places(each.mean),
            *(f"{100 * count / sum(each.counts):.0f}" if count else "." for count in each.counts),
            f"{each.above_half:.0%}",
        )
        for each in comparison.distributions
    ]
    say_table([(*header, "over 0.5"), *rows], right=range(2, len(header) + 1))
    if any(each.pairs > sum(each.counts) for each in comparison.distributions):
        say("* Measured on a random sample of these.")
    if comparison.left_out:
        lack = "melody" if comparison.using == "tonal" else "sound"
        say(f"Left out: {comparison.left_out:,} with no {lack}.")
