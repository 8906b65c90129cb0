-- Custody: scans, forms and other files that go with the sound. A row outlives its attachments, so
-- that an undo finds it.
CREATE TABLE documents (
    id TEXT PRIMARY KEY,  -- from its bytes
    name TEXT NOT NULL,  -- its file's, when it was attached
    sha256 TEXT NOT NULL,
    size INTEGER NOT NULL,
    added_at TEXT NOT NULL DEFAULT (datetime()),
    path TEXT,  -- null for a file that the archive keeps in its own folder
    path_from_archive TEXT,  -- finds it again when it has moved along with the archive
    modified_ns INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('present', 'changed', 'missing'))
);

-- Curated: what each document belongs to, and whether a person has released it there.
CREATE TABLE item_documents (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    document_id TEXT NOT NULL REFERENCES documents (id),
    title TEXT,
    released INTEGER NOT NULL DEFAULT 0 CHECK (released IN (0, 1)),
    PRIMARY KEY (item_id, document_id)
) WITHOUT ROWID;

CREATE TABLE person_documents (
    person_id TEXT NOT NULL REFERENCES authorities (id),
    document_id TEXT NOT NULL REFERENCES documents (id),
    title TEXT,
    released INTEGER NOT NULL DEFAULT 0 CHECK (released IN (0, 1)),
    PRIMARY KEY (person_id, document_id)
) WITHOUT ROWID;

-- Curated: notes on a recording's own seconds, which stay there when items move or go.
CREATE TABLE timed_notes (
    id TEXT PRIMARY KEY,
    recording_id TEXT NOT NULL REFERENCES recordings (id),
    stream INTEGER,  -- this and the next are null for the whole of the usual sound
    channel INTEGER,
    start_s REAL NOT NULL CHECK (start_s >= 0),
    end_s REAL CHECK (end_s > start_s),  -- null for a moment
    text TEXT NOT NULL,
    released INTEGER NOT NULL DEFAULT 0 CHECK (released IN (0, 1))
);
CREATE INDEX timed_notes_by_recording ON timed_notes (recording_id, start_s);
