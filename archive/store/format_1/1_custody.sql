-- Custody: which sound is held, and where its files are.

CREATE TABLE roots (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,
    path_from_archive TEXT  -- finds the folder again when it has moved along with the archive
);

CREATE TABLE recordings (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('audio', 'midi', 'pitch')),
    first_name TEXT NOT NULL,  -- its file's name when it was added
    added_at TEXT NOT NULL DEFAULT (datetime())
);

CREATE TABLE hashes (
    recording_id TEXT NOT NULL REFERENCES recordings (id) ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    -- Files that differ only in their tags all hold the 'current' sound.
    sound TEXT NOT NULL CHECK (sound IN ('current', 'former', 'unaccepted')),
    seen_at TEXT NOT NULL DEFAULT (datetime()),
    UNIQUE (sha256, recording_id)
);
CREATE INDEX hashes_by_recording ON hashes (recording_id);

CREATE TABLE locations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so that an undo finds its place free
    recording_id TEXT NOT NULL REFERENCES recordings (id) ON DELETE CASCADE,
    root_id INTEGER NOT NULL REFERENCES roots (id),
    path TEXT NOT NULL,  -- from the root, with forward slashes, spelled as on the disk
    stem TEXT NOT NULL,  -- the name without its extension, composed
    stem_key TEXT NOT NULL,  -- the same in one letter case, to find a file by name
    status TEXT NOT NULL CHECK (status IN ('present', 'changed', 'missing')),
    sha256 TEXT NOT NULL,  -- this and the next two describe the file last seen there
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    UNIQUE (root_id, path)
);
CREATE INDEX locations_by_recording ON locations (recording_id);
CREATE INDEX locations_by_name ON locations (stem_key);
