"""A publication from start to end. The earlier one stands until the new one is whole."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from archive.ingest.runner import Runner
from archive.listening.copies import SoundChangedError
from archive.progress import Progress
from archive.publishing import records, selection, sounds
from archive.publishing.folder import claimed, install
from archive.publishing.selection import Chosen
from archive.store import clusters, families, items, log
from archive.store.integrity import refuse_if_damaged
from archive.store.publication import Publication, publication_of
from archive.store.schema import open_database
from archive.studies.clusters import make_clusters
from archive.studies.families import find_families
from archive.workspace import Workspace
from indexer.errors import FonesError
from indexer.store.database import DATABASE_NAME, Database
from query.vectors import update_vectors

Tell = Callable[[Progress], None]


@dataclass(frozen=True)
class PublishReport:
    folder: Path
    with_sound: int
    described_only: int
    left_out: int  # Restricted, by their own access or that of an overlapping item.
    withdrawn: int  # Of the earlier publication.
    untitled: int
    problems: Mapping[str, str]  # By item: why it was withheld, or published without its sound.


def publish(
    workspace: Workspace,
    folder: Path,
    name: str | None,
    contact: str | None,
    fields: Collection[str],
    tell: Tell,
) -> PublishReport:
    source, folder = workspace.database, folder.expanduser().resolve()
    refuse_if_damaged(source)
    if publication_of(source):
        raise FonesError(f"{source.folder}: this is a published archive; publish the working one")
    allowed = selection.allowed_fields(source, fields)
    with claimed(folder) as draft:
        with ExitStack() as stack:
            stack.enter_context(source.snapshot())
            earlier = None
            if (folder / DATABASE_NAME).exists():
                earlier = stack.enter_context(closing(open_database(folder)))
            before = earlier and publication_of(earlier)
            public = stack.enter_context(closing(Workspace(draft, workspace.pipeline, create=True)))
            latest_change = log.latest_number(source)
            chosen, paths, problems = _gather(
                source, selection.choose(source, allowed), folder, tell
            )
            _fill(public, source, earlier, chosen, paths, tell)
            publication = Publication(
                name or (before.name if before else None),
                contact or (before.contact if before else None),
                datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            )
            records.seal(public.database, earlier, publication, chosen, paths)
            former = set(items.ids(earlier) if earlier else ())
        if log.latest_number(source) != latest_change:
            _check_unchanged(source, allowed, chosen)
        install(draft, folder, paths.values())
    return PublishReport(
        folder=folder,
        with_sound=len(paths),
        described_only=len(chosen) - len(paths),
        left_out=len(items.ids(source, containers=False)) - len(chosen),
        withdrawn=len(former.difference(each.item.id for each in chosen)),
        untitled=sum("title" not in each.values for each in chosen),
        problems=problems,
    )


def _gather(
    source: Database, cleared: Sequence[Chosen], folder: Path, tell: Tell
) -> tuple[list[Chosen], dict[str, Path], dict[str, str]]:
    """The items that go out, the files of those with sound, and what went wrong."""
    chosen, paths, problems = [], {}, {}
    for done, each in enumerate(cleared):
        tell(Progress("Copying sound", done, len(cleared), done / len(cleared)))
        try:
            sounds.refuse_if_changed(source, each.item)
            if each.access == "public" and each.item.recording_id:
                paths[each.item.id] = sounds.write_sound(source, each.item, folder)
        except SoundChangedError as error:
            problems[each.item.id] = f"withheld: {error}"
            continue
        except FonesError as error:
            problems[each.item.id] = f"published without sound: {error}"
        chosen.append(each)
    return chosen, paths, problems


def _fill(
    public: Workspace,
    source: Database,
    earlier: Database | None,
    chosen: Sequence[Chosen],
    paths: Mapping[str, Path],
    tell: Tell,
) -> None:
    """Whatever compares items is computed anew, among the public ones alone."""
    records.write_records(source, public.database, chosen, paths)
    runner = Runner(public, tell)
    sounds.analyse_sounds(runner, source, earlier, paths, {x.item.id: x.item for x in chosen})
    records.copy_verdicts(source, public.database, chosen)
    tell(Progress("Indexing melodies"))
    public.indexes.update()
    update_vectors(public.database)
    if clustering := clusters.report(source):
        with suppress(FonesError):  # Too few items are public.
            make_clusters(public.database, None, clustering.features, clustering.method, None)
    if families.are_kept(source):
        find_families(public, tell)


def _check_unchanged(source: Database, allowed: Collection[str], chosen: Sequence[Chosen]) -> None:
    """A large publication takes hours, in which someone may withdraw or correct an item."""
    now = {each.item.id: _outline(each) for each in selection.choose(source, allowed)}
    if changed := [each.item.id for each in chosen if now.get(each.item.id) != _outline(each)]:
        raise FonesError(
            f"{changed[0]} was changed meanwhile, so nothing was published; run the command again"
        )


def _outline(chosen: Chosen) -> tuple[object, ...]:
    return chosen.access, chosen.values, chosen.item.start_s, chosen.item.end_s
