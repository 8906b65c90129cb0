from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption, PlotOption, WhereOption, conditions
from archive.commands.output import answer_each, say, say_json, say_table

if TYPE_CHECKING:
    from query.classifiers.report import Training

_MOST_NAMED_COLUMNS = 6  # Past this, classes are numbered; and only the best matrix is printed.

Features = Literal["tonal", "timbre", "both"]


def train(
    field: Annotated[
        str, typer.Argument(metavar="FIELD", help="Such as tradition, makam, foni or instrument.")
    ],
    on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="VALUE", help="Learn only these values, and classify the rest; may be repeated."
        ),
    ] = None,
    where: WhereOption = None,
    features: Annotated[
        Features | None, typer.Option(case_sensitive=False, help="Try only this kind of feature.")
    ] = None,
    forget: Annotated[
        bool, typer.Option("--forget", help="Remove the field's model and its suggestions.")
    ] = False,
    plot: PlotOption = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Learn a field from the items that have it, and suggest it for the rest."""
    with archive.Archive(folder) as opened:
        if forget:
            opened.forget_classifier(field)
            say_json({"forgotten": field}) if json else say(f"Forgot the model of {field}.")
            return

        def learn(field: str) -> "Training":
            training = opened.train(field, on=on or (), where=conditions(where), features=features)
            if plot:
                from archive.plots.studies import plot_training

                plot_training(training, plot, opened.people.masking(field=training.field))
            return training

        answer_each([field], learn, (lambda each: each.as_json()) if json else None, _print)


def _print(training: "Training") -> None:
    best = training.trials[0]
    apart = f", keeping each {' and each '.join(training.kept_apart)} on one side"
    say(f"Learned {len(training.classes)} values of {training.field}.")
    say(f"Cross-validated{apart if training.kept_apart else ''}:")
    rows = [
        (each.features, each.method, each.items, f"{each.mean_recall:.2f}", f"{each.accuracy:.2f}")
        for each in training.trials
    ]
    header = ("features", "method", "items", "mean recall", "accuracy")
    say_table([header, *rows, ("chance", "", "", f"{training.chance:.2f}", "")], right={2, 3, 4})
    few = len(training.classes) <= _MOST_NAMED_COLUMNS
    for trial in training.best_trials if few else [best]:
        say()
        say(
            f"Confusion matrix of {trial.features}, {trial.method}; a row is the catalogue's value:"
        )
        _print_counts(training, zip(training.classes, trial.confusion, strict=True), numbered=True)
    if training.applied:
        say()
        say("Answers for the labelled items that it was not trained on:")
        _print_counts(training, training.applied.items(), numbered=False)
    say()
    for why, count in training.left_out.items():
        say(f"Left out: {count:,} {why}.")
    for caution in training.cautions:
        say(caution)
    say(f"Items given a suggestion: {training.suggested:,}. New items will get one too.")


def _print_counts(
    training: "Training", rows: Iterable[tuple[str, Sequence[int]]], *, numbered: bool
) -> None:
    from query.classifiers.report import SEVERAL_OUTCOMES

    columns: Sequence[object] = training.classes
    if training.several_to_an_item and numbered:
        columns = SEVERAL_OUTCOMES
    elif len(columns) > _MOST_NAMED_COLUMNS:
        columns = range(1, len(columns) + 1)
        rows = [(f"{n:>2} {v}" if numbered else v, row) for n, (v, row) in enumerate(rows, start=1)]
    cells = [(value, *(count or "." for count in counts)) for value, counts in rows]
    say_table([("", *columns), *cells], right=range(1, len(columns) + 1))
