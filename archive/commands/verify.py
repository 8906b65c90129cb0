from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption
from archive.commands.output import complain, complain_of_each, say, say_json
from archive.commands.progress import progress_bar

if TYPE_CHECKING:
    from archive.verifying import VerifyReport

_NOTICES = {
    "changed": "its sound has changed; restore the file, or ingest it with --accept-changes",
    "missing": "missing; plug its drive in, or find it with `archive relink FOLDER`",
    "retagged": "its tags have changed, and its sound has not",
    "failed": "{}",
}
_NOT_REBUILT = (
    "it was not rebuilt: train a model again; for the rest, verify the working archive when it can "
    "be written and its files are within reach"
)


def verify(
    forget_missing_copies: Annotated[
        bool,
        typer.Option(
            "--forget-missing-copies", help="Stop expecting files whose item still has another."
        ),
    ] = False,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Check the database and every file, and rebuild damaged indexes. Status 1 if any fails."""
    with archive.Archive(folder) as opened, progress_bar() as on_progress:
        for path in opened.forget_missing_copies() if forget_missing_copies else ():
            complain(f"{path}: this copy is no longer expected")
        report = opened.verify(on_progress=on_progress)
        for fault in report.database_faults:
            complain(f"{opened.database.path}: damaged ({fault}); go back to a backup")
        _print(report, str(opened.folder), json=json)
    if not report.passed:
        raise typer.Exit(1)


def _print(report: "VerifyReport", source: str, *, json: bool) -> None:
    noted = [each for each in report.files if each.outcome in _NOTICES]
    complain_of_each((x.path for x in noted if x.outcome == "missing"), _NOTICES["missing"])
    for each in noted:
        if each.outcome != "missing":
            complain(f"{each.path}: {_NOTICES[each.outcome].format(each.detail)}")
    for name in report.rebuilt:
        complain(f"{source}: found damage in {name}, and rebuilt it")
    for name in report.not_rebuilt:
        complain(f"{source}: found damage in {name}; {_NOT_REBUILT}")
    counted = Counter(str(each.outcome) for each in report.files)
    counts = {name: counted[name] for name in ("unchanged", *_NOTICES)}
    if json:
        files = [asdict(each) | {"path": str(each.path)} for each in noted]
        verdict = {"passed": report.passed, "database_faults": report.database_faults}
        derived = {"rebuilt": report.rebuilt, "not_rebuilt": report.not_rebuilt}
        say_json({"source": source, **verdict, **derived, **counts, "files": files})
    elif not report.database_faults:
        files_in_words = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        say(f"The database is sound. Files: {files_in_words}")
