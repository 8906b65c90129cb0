"""Writing features and records in other formats."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from archive.catalogue.finding import ItemFinder
from archive.catalogue.items import load_item
from archive.catalogue.outputs import writing_file
from archive.description import describe_item
from archive.exports.files import FILE_WRITERS, file_stem
from archive.exports.records import RECORD_WRITERS
from archive.store import items
from archive.workspace import Workspace
from indexer.errors import FonesError, naming
from indexer.store.database import Database


@dataclass(frozen=True)
class ExportReport:
    files: tuple[Path, ...]
    items: int  # That were written.
    without_data: int = 0  # Such as an item with no melody, in a format that holds one.
    withheld: int = 0  # Restricted items, from Dublin Core.
    errors: tuple[str, ...] = ()  # For each name that is no item's, or several items'.


def export(
    workspace: Workspace,
    form: str,
    target: Path,
    names: Sequence[str | Path],
    only: Collection[str] | None,
    restricted: bool,
) -> ExportReport:
    if form not in (forms := (*RECORD_WRITERS, *FILE_WRITERS)):
        raise FonesError(f"the formats are {', '.join(forms)}, not {form!r}")
    with workspace.database.snapshot():
        named, errors = _items_named(workspace.database, names)
        item_ids = [each for each in dict.fromkeys(named) if only is None or each in only]
        if form in FILE_WRITERS:
            report = _export_files(workspace.database, form, target, item_ids)
        else:
            report = _export_records(workspace, form, target, item_ids, restricted)
    return replace(report, errors=tuple(errors))


def _items_named(database: Database, names: Sequence[str | Path]) -> tuple[list[str], list[str]]:
    """Their ids, or those of all items; and an error for each bad name among good ones."""
    if not names:
        return items.ids(database, containers=False), []
    item_ids, errors = [], []
    for each in names:
        try:
            item_ids.append(ItemFinder(database).one(str(each)))
        except FonesError as error:
            errors.append(str(error))
    if not item_ids:
        raise FonesError("; ".join(errors))
    return item_ids, errors


def _export_records(
    workspace: Workspace, form: str, path: Path, item_ids: list[str], restricted: bool
) -> ExportReport:
    database, allowed = workspace.database, item_ids
    if form == "dublin-core" and not restricted:
        allowed = [x for x in item_ids if items.published_access(database, x) != "restricted"]
    described = (
        describe_item(database, workspace.pipeline, load_item(database, x)) for x in allowed
    )
    with naming(path), writing_file(database, path) as draft:
        RECORD_WRITERS[form](draft, described)
    return ExportReport((path,), len(allowed), withheld=len(item_ids) - len(allowed))


def _export_files(database: Database, form: str, folder: Path, item_ids: list[str]) -> ExportReport:
    written, described = [], set()
    for item in (load_item(database, each) for each in item_ids):
        for ending, write in FILE_WRITERS[form](database, item):
            path = folder / (file_stem(item) + ending)
            with naming(path), writing_file(database, path) as draft:
                write(draft)
            written.append(path)
            described.add(item.id)
    return ExportReport(tuple(written), len(described), len(item_ids) - len(described))
