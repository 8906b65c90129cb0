"""Puts the access of format 1, which hung on items, on the recordings' timelines."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from archive.store.format_2.history import Change

_RANK = {"restricted": 0, "metadata": 1, "public": 2}
_BY_A_PERSON = ("edit of ", "import of ")  # Other entries set access only as a side effect.


class _Span(NamedTuple):
    recording_id: str | None
    start_s: float
    end_s: float | None
    is_container: bool


def replay_access(
    connection: sqlite3.Connection, changes: list[Change], access_fields: Collection[str]
) -> None:
    """Each decision goes where its item lay when it was made."""
    rows = connection.execute(
        "SELECT id, access, recording_id, start_s, end_s, is_container FROM items"
    )
    now = {item_id: (access, _Span(*span)) for item_id, access, *span in rows}
    spans: dict[str, _Span | None] = {item_id: span for item_id, (_, span) in now.items()}
    for change in reversed(changes):
        if change.kind == "item":
            spans[change.subject_id] = change.old and _Span(**change.old)
    replay = _Replay(connection, spans)
    for change in changes:
        if change.kind == "item":
            replay.move(change)
        elif change.kind == "access":
            replay.set_access(change)
        elif change.name == "merged_items":
            replay.merge(change)
        elif change.kind == "value" and change.name in access_fields:
            replay.apply_column(change)
    replay.keep_what_was_published(now)


class _Replay:
    def __init__(self, connection: sqlite3.Connection, spans: dict[str, _Span | None]) -> None:
        self._connection, self._spans = connection, spans
        self._standing: dict[str, tuple[str, _Span, int | None]] = {}  # Each item's last decision.
        self._last_entry: dict[str, int] = {}  # That set each item's access.
        self._imported: dict[str, str] = {}

    def move(self, change: Change) -> None:
        item_id = change.subject_id
        old, new = self._spans.get(item_id), change.new and _Span(**change.new)
        self._spans[item_id] = new
        if old and new and new.recording_id and not old.recording_id and item_id in self._standing:
            access, _, entry = self._standing[item_id]
            if access != "public":  # A record brings its restriction to its file.
                self._add("access", item_id, access, new, entry)

    def set_access(self, change: Change) -> None:
        item_id, access = change.subject_id, change.new
        self._last_entry[item_id] = change.entry
        if change.description.startswith("import of ") and not change.undone:
            unchanged, self._imported[item_id] = self._imported.get(item_id) == access, access
            if unchanged and _RANK[access] > _RANK[change.old]:
                return  # An old row overruled a later restriction, which therefore stands.
        if change.description.startswith(_BY_A_PERSON):
            self._decide(change, access)

    def apply_column(self, change: Change) -> None:
        """Format 1 kept a column such as "Access level" as words, and did not obey it."""
        said = "".join(change.new).lower()
        if said in ("restricted", "metadata") and change.description.startswith(_BY_A_PERSON):
            self._decide(change, said)

    def merge(self, change: Change) -> None:
        for merged, has_ended in (
            *((x, True) for x in change.old),
            *((x, False) for x in change.new),
        ):
            kept = self._spans.get(merged["item_id"])
            if kept and kept.recording_id and merged["recording_id"]:
                self._connection.execute(
                    "INSERT INTO same_sound (recording_id, other_id, recognised) VALUES (?, ?, 0)"
                    " ON CONFLICT DO UPDATE SET last_decision ="
                    " CASE WHEN ? THEN (SELECT coalesce(max(id), 0) FROM decisions) END"
                    " WHERE NOT recognised",
                    (*sorted((kept.recording_id, merged["recording_id"])), has_ended),
                )

    def keep_what_was_published(self, now: dict[str, tuple[str, _Span]]) -> None:
        """Of overlapping songs the stricter counted, and an item's access was its release."""
        songs = defaultdict(list)
        for item_id, (access, span) in sorted(now.items(), key=lambda each: _RANK[each[1][0]]):
            if not span.is_container:
                songs[span.recording_id or item_id].append((item_id, access, span))
        for on_tape in songs.values():
            for item_id, access, span in on_tape:
                if any(
                    _RANK[x] > _RANK[access] and _overlap(span, other) for _, x, other in on_tape
                ):
                    self._add("access", item_id, access, span, self._last_entry.get(item_id))
            for item_id, access, span in on_tape:
                is_decided = self._standing.get(item_id, ())[:2] == (access, span)
                if access != "restricted" and (len(on_tape) > 1 or not is_decided):
                    self._add("release", item_id, access, span, self._last_entry.get(item_id))

    def _decide(self, change: Change, access: str) -> None:
        if span := self._spans.get(change.subject_id):
            kind = "bar" if span.is_container else "access"
            self._add(kind, change.subject_id, access, span, change.entry, change.undone)

    def _add(
        self,
        kind: str,
        item_id: str,
        access: str,
        span: _Span,
        entry: int | None,
        undone: bool = False,
    ) -> None:
        self._connection.execute(
            "INSERT INTO decisions"
            " (kind, recording_id, start_s, end_s, item_id, access, decided_in, undone)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (kind, span.recording_id, span.start_s, span.end_s, item_id, access, entry, undone),
        )
        if not undone:
            self._standing[item_id] = access, span, entry


def _overlap(one: _Span, other: _Span) -> bool:
    return one.start_s < (other.end_s or math.inf) and other.start_s < (one.end_s or math.inf)
