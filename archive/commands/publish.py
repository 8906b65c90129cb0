from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption
from archive.commands.output import complain, say, say_json, say_table
from archive.commands.progress import progress_bar

if TYPE_CHECKING:
    from archive.publishing.report import PublishReport, Release, Withdrawal


def publish(
    target: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or an earlier publication.")
    ],
    name: Annotated[str | None, typer.Option(help="The name that heads the site.")] = None,
    contact: Annotated[
        str | None, typer.Option(metavar="EMAIL", help="For visitors and harvesters.")
    ] = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Publish this field too. Repeat it.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and publish nothing.")
    ] = False,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Build an archive of what may be shown to the public."""
    with archive.Archive(folder) as opened, progress_bar() as on_progress:
        report = opened.publish(
            target,
            name=name,
            contact=contact,
            fields=field or (),
            dry_run=dry_run,
            on_progress=on_progress,
        )
    for item_id, problem in report.problems.items():
        complain(f"{item_id}: {problem}")
    if json:
        say_json(asdict(report) | {"folder": str(report.folder)})
    else:
        _print_changes(report)
        _print_counts(report)
    if report.problems:
        raise typer.Exit(1)


def _print_changes(report: "PublishReport") -> None:
    made, withdrawn = (
        ("Would be made public:", "Would be withdrawn:")
        if report.dry_run
        else ("Made public:", "Withdrawn:")
    )
    sections = {
        made: [(x.id, x.title or "", _what(x), _decision(x)) for x in report.releases],
        withdrawn: [
            (x.id, x.title or "", "all" if x.whole else _what(x), x.reason)
            for x in report.withdrawals
        ],
        "Held back:": [
            (x.id, x.title or "", "all" if x.published_as == "restricted" else "sound", reason)
            for x in report.held_back
            for reason in x.reasons
        ],
    }
    for each in report.attachments:
        sections[withdrawn if each.withdrawn else made].append((each.id, "", each.kind, each.words))
    for heading, rows in sections.items():
        if rows:
            say(heading)
            say_table(("", *row) for row in rows)
            say()
    if not (report.releases or report.withdrawals or report.attachments):
        say("Nothing new is public, and nothing is withdrawn.")


def _what(change: "Release | Withdrawal") -> str:
    fields = change.fields if len(change.fields) <= 3 else [f"{len(change.fields)} fields"]
    return ", ".join([*["sound"] * change.sound, *fields]) or "its record"


def _decision(release: "Release") -> str:
    if not release.entry:
        return "released before the history began"
    by = f" by {release.decided_by}" if release.decided_by else ""
    return f"released{by} at {release.decided_at} UTC (entry {release.entry}, {release.decision})"


def _print_counts(report: "PublishReport") -> None:
    counts = {
        "published with sound": report.with_sound,
        "published as a description only": report.described_only,
        "published with no title, since no person has entered one": report.untitled,
        "left out": report.left_out,
        "withdrawn since the last publication": report.withdrawn,
    }
    say_table([(f"{count:,}", what) for what, count in counts.items() if count], right=[0])
    if report.fields_left_out:
        named = (f"{name} ({count:,})" for name, count in report.fields_left_out.items())
        say(f"Fields that were left out, and of how many items: {', '.join(named)}")
        say("Any but the notes can be added with --field NAME.")
    if not report.with_sound + report.described_only:
        say("Nothing is public yet: see `archive edit ITEM --access public`.")
    if report.dry_run:
        say("This was a dry run: nothing was published.")
    else:
        say(f'To serve it: archive serve --archive "{report.folder}"')
