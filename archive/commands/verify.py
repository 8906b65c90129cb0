from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption
from archive.commands.output import complain, complain_of_each, say, say_json
from archive.commands.progress import progress_bar

if TYPE_CHECKING:
    from archive.ingest.report import FileResult
    from archive.verifying import VerifyReport

_NOTICES = {
    "changed": "its sound has changed; restore the file, or ingest it with --accept-changes",
    "missing": "missing; plug its drive in, or find it with `archive relink FOLDER`",
    "retagged": "its tags have changed, and its sound has not",
    "failed": "{}",
}
_OF_DOCUMENTS = {
    "changed": "this document has changed; restore it, or attach it anew and detach the old one",
    "missing": _NOTICES["missing"],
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
    files, documents = _told(report.files, _NOTICES), _told(report.documents, _OF_DOCUMENTS)
    for name in report.rebuilt:
        complain(f"{source}: found damage in {name}, and rebuilt it")
    for name in report.not_rebuilt:
        complain(f"{source}: found damage in {name}; {_NOT_REBUILT}")
    if json:
        verdict = {"passed": report.passed, "database_faults": report.database_faults}
        derived = {"rebuilt": report.rebuilt, "not_rebuilt": report.not_rebuilt}
        say_json({"source": source, **verdict, **derived, **files, "documents": documents})
    elif not report.database_faults:
        say(f"The database is sound. Files: {_in_words(files)}")
        if report.documents:
            say(f"Documents: {_in_words(documents)}")


def _told(results: Sequence["FileResult"], notices: dict[str, str]) -> dict[str, Any]:
    """Complains of the files that need it; gives the counts, and those files."""
    noted = [each for each in results if each.outcome in notices]
    complain_of_each((x.path for x in noted if x.outcome == "missing"), notices["missing"])
    for each in noted:
        if each.outcome != "missing":
            complain(f"{each.path}: {notices[each.outcome].format(each.detail)}")
    counted = Counter(str(each.outcome) for each in results)
    counts = {name: counted[name] for name in ("unchanged", *notices)}
    return counts | {"files": [asdict(each) | {"path": str(each.path)} for each in noted]}


def _in_words(told: dict[str, Any]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in told.items() if name != "files")
