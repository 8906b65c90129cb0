"""A bag's items and files, their events of custody and their rights, as PREMIS 3.

The schema fixes the order of the elements. Types of event are the Library of Congress's terms.
"""

import mimetypes
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from archive.catalogue.dublin_core import XSI, xml_text
from archive.catalogue.items import Item
from archive.catalogue.timeline import METADATA, PUBLIC, RESTRICTED
from archive.store import documents, log, merged, tables
from archive.store.documents import OF_ITEMS
from indexer.store.database import Database

_PREMIS = "http://www.loc.gov/premis/v3"
_SCHEMA = "https://www.loc.gov/standards/premis/premis.xsd"
_FONES = "Fones"
_OF_THE_LOG = {  # The type and the outcome of what befell a file.
    "moved": ("filename change", "success"),
    "retagged": ("metadata modification", "success"),
    "sound changed": ("fixity check", "failure"),
    "change accepted": ("modification", "success"),
    "more sound heard": ("metadata extraction", "success"),
}
_SOUND = "structural", "is represented by"
_LIMITS = {
    RESTRICTED: "Nothing may be published.",
    METADATA: "The description may be published, and the sound and the lyrics may not.",
}
_MEDIA_TYPES = {".flac": "audio/flac", ".m4a": "audio/mp4", ".mid": "audio/midi"}
_MEDIA_TYPES |= dict.fromkeys((".wav", ".bwf"), "audio/vnd.wave") | {".ogg": "audio/ogg"}


class Bagged(NamedTuple):
    id: str  # Of a recording or a document.
    path: str  # Within the payload.
    original: Path
    sha256: str
    size: int
    fault: str | None  # Why it is not in the bag.


class _Event(NamedTuple):
    kind: str
    at: str  # UTC
    subject_id: str
    detail: str
    outcome: str = "success"
    person: str | None = None


def write_premis(
    path: Path,
    database: Database,
    items: Sequence[Item],
    files: Sequence[Bagged],
    organisation: str | None,
) -> None:
    ids = {each.id for each in items} | {each.id for each in files}
    events = sorted(
        (each for each in _events(database, files) if each.subject_id in ids), key=lambda x: x.at
    )
    agents = {_FONES: "software"} | {each.person: "person" for each in events if each.person}
    agents |= {organisation: "organization"} if organisation else {}
    parts = chain(
        [_object("representation", "bag")],  # The schema wants an object, even in an empty bag.
        _entities(database, items, ids),
        map(_file, files),
        map(_event, count(1), [*events, _Event("information package creation", _now(), "bag", "")]),
        (_tag("agent", _id("agent", x), agentName=x, agentType=kind) for x, kind in agents.items()),
        _rights(database, items),
    )
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(
            f'<?xml version="1.0" encoding="UTF-8"?>\n<premis xmlns="{_PREMIS}" xmlns:xsi="{XSI}"'
            f' xsi:schemaLocation="{_PREMIS} {_SCHEMA}" version="3.0">\n'
        )
        file.writelines(f"{each}\n" for each in parts)
        file.write("</premis>\n")


def _entities(database: Database, items: Sequence[Item], ids: set[str]) -> Iterator[str]:
    related: dict[str, list[tuple[str, str, str | None]]] = {}
    for each in merged.select(database):
        related.setdefault(each.item_id, []).append((*_SOUND, each.recording_id))
    for item_id, document_id, *_ in documents.attached(database, OF_ITEMS):
        related.setdefault(item_id, []).append(("reference", "is documented in", document_id))
    for item in items:
        links = ((*_SOUND, item.recording_id), *related.get(item.id, ()))
        yield _object(
            "intellectualEntity",
            item.id,
            *_properties(item),
            _texts(originalName=item.title),
            *(
                _tag(
                    "relationship",
                    _texts(relationshipType=kind, relationshipSubType=how),
                    _id("relatedObject", other),
                )
                for kind, how, other in links
                if other in ids
            ),
        )


def _properties(item: Item) -> Iterator[str]:
    """Which sound it is: two songs with different rights may share the seconds of one file."""
    span = not item.is_whole and f"{item.start_s:.3f} s to {item.end_s:.3f} s"
    found = {
        "passage of its recording": span,
        "sound stream, from 1": item.channels.stream or item.technical.get("stream"),
        "channel, from 1": item.channels.channel,
        "times as fast as its file": item.speed != 1 and item.speed,
    }
    for kind, value in found.items():
        if value:
            yield _tag(
                "significantProperties",
                significantPropertiesType=kind,
                significantPropertiesValue=value,
            )


def _file(file: Bagged) -> str:
    suffix = Path(file.path).suffix.lower()
    media_type = _MEDIA_TYPES.get(suffix) or mimetypes.types_map.get(suffix)
    designation = _tag("formatDesignation", formatName=media_type or "application/octet-stream")
    place = _tag(
        "contentLocation",
        contentLocationType="path in the bag",
        contentLocationValue=f"data/{file.path}",
    )
    return _object(
        "file",
        file.id,
        _tag(
            "objectCharacteristics",
            _tag("fixity", messageDigestAlgorithm="SHA-256", messageDigest=file.sha256),
            _texts(size=file.size),
            _tag("format", designation, formatNote="Taken from the file's name."),
        ),
        _texts(originalName=file.original.name),
        "" if file.fault else _tag("storage", place),
    )


def _events(database: Database, files: Sequence[Bagged]) -> Iterator[_Event]:
    schema, now = tables.kept_tables(database), _now()
    entries = {row["id"]: row for row in tables.read(database, schema["change_sets"])}
    for row in chain(*(tables.read(database, schema[x]) for x in ("recordings", "documents"))):
        yield _Event("ingestion", row["added_at"], row["id"], "Taken into custody.")
    for row in tables.read(database, schema["hashes"]):
        detail = f"SHA-256 {row['sha256']}, of its {row['sound']} sound."
        yield _Event("message digest calculation", row["seen_at"], row["recording_id"], detail)
    for change in log.changes_of_kinds(database, ("file", "access", "bag")):
        entry, (kind, outcome) = entries[change.number], _meaning(change)
        old, new = (each or "none" for each in (change.old, change.new))
        detail = f"{entry['description']}: {change.name}: {old} -> {new}"
        yield _Event(kind, entry["made_at"], change.subject_id, detail, outcome, entry["made_by"])
    for file in files:
        detail = f"While it was copied to the bag: {file.fault or 'its SHA-256 was as recorded'}."
        yield _Event("fixity check", now, file.id, detail, "failure" if file.fault else "success")


def _meaning(change: log.Change) -> tuple[str, str]:
    if change.kind != "file":
        is_taken = (change.kind, change.name) == ("bag", "item")
        return "accession" if is_taken else "policy assignment", "success"
    if change.name.startswith("status of"):
        return "fixity check", "success" if change.new == "present" else "failure"
    return _OF_THE_LOG.get(change.name, ("deaccession", "success"))  # Of one of its files.


def _event(number: int, event: _Event) -> str:
    agents = {_FONES: "executing program"} | ({event.person: "implementer"} if event.person else {})
    return _tag(
        "event",
        _id("event", f"event {number}"),
        _texts(eventType=event.kind, eventDateTime=f"{event.at.replace(' ', 'T')}Z"),
        _tag("eventDetailInformation", eventDetail=event.detail) if event.detail else "",
        _tag("eventOutcomeInformation", eventOutcome=event.outcome),
        *(_id("linkingAgent", name, linkingAgentRole=role) for name, role in agents.items()),
        _id("linkingObject", event.subject_id),
    )


def _rights(database: Database, items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        limits = [_LIMITS[item.published_as]] if item.published_as != PUBLIC else []
        limits += [each.reason.partition(". ")[0] + "." for each in item.held_back]
        until = max(filter(None, (item.embargo, *(x.until for x in item.held_back))), default=None)
        notes = f"Its access is {item.access}.", *item.metadata.get("rights", ())
        yield _statement(item.id, item.id, limits, notes, until)
    for kind in documents.ATTACHMENTS:
        for holder_id, document_id, _, released in documents.attached(database, kind):
            limit = (
                f"It may be published only with {holder_id}." if released else _LIMITS[RESTRICTED]
            )
            yield _statement(f"{document_id} of {holder_id}", document_id, [limit], ())


def _statement(
    name: str,
    subject_id: str,
    limits: Sequence[str],
    notes: Sequence[str],
    until: str | None = None,
) -> str:
    basis = _texts(otherRightsBasis="policy"), *(_texts(otherRightsNote=each) for each in notes)
    granted = _texts(act="disseminate"), *(_texts(restriction=each) for each in limits)
    term = _tag("termOfRestriction", startDate="OPEN", endDate=until) if until else ""
    statement = _tag(
        "rightsStatement",
        _id("rightsStatement", f"access to {name}"),
        _texts(rightsBasis="other"),
        _tag("otherRightsInformation", *basis),
        _tag("rightsGranted", *granted, term),
        _id("linkingObject", subject_id),
    )
    return _tag("rights", statement)


def _object(category: str, object_id: str, *parts: str) -> str:
    return f'<object xsi:type="{category}">{_id("object", object_id)}{"".join(parts)}</object>'


def _id(of: str, value: object, **further: str) -> str:
    name = f"{of}Identifier"
    return _tag(name, **{f"{name}Type": "local", f"{name}Value": value}, **further)


def _tag(name: str, /, *parts: str, **texts: Any) -> str:
    return f"<{name}>{''.join(parts)}{_texts(**texts)}</{name}>"


def _texts(**texts: object) -> str:
    """The one way in which text gets into the file."""
    said = ((name, escape(xml_text(str(text)))) for name, text in texts.items() if text is not None)
    return "".join(f"<{name}>{text}</{name}>" for name, text in said)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S")
