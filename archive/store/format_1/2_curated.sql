-- Curated: what people entered. Nothing computed is written here.

CREATE TABLE items (
    id TEXT PRIMARY KEY,
    recording_id TEXT REFERENCES recordings (id),  -- null while the tape awaits digitising
    start_s REAL NOT NULL DEFAULT 0 CHECK (start_s >= 0),
    end_s REAL CHECK (end_s > start_s),  -- null: to the recording's end
    is_container INTEGER NOT NULL DEFAULT 0,  -- a tape that was split: never searched or counted
    access TEXT NOT NULL DEFAULT 'restricted' CHECK (access IN ('restricted', 'metadata', 'public'))
);
CREATE INDEX items_by_recording ON items (recording_id);

CREATE TABLE fields (
    name TEXT PRIMARY KEY,
    multi_valued INTEGER NOT NULL DEFAULT 0,
    standard INTEGER NOT NULL DEFAULT 0  -- 0 for a column that the user brought
);

CREATE TABLE item_values (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    field TEXT NOT NULL REFERENCES fields (name),
    position INTEGER NOT NULL,
    value TEXT NOT NULL,  -- as typed
    PRIMARY KEY (item_id, field, position)
) WITHOUT ROWID;
-- By item and not by value: a field is read whole in a few ms, and an import writes in order.
CREATE INDEX item_values_by_field ON item_values (field, item_id, value);

CREATE TABLE corrections (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    name TEXT NOT NULL,  -- the computed key that it overrules, such as tonic_hz
    value TEXT NOT NULL,  -- JSON
    PRIMARY KEY (item_id, name)
);

-- Items that were merged into others. Their ids still lead there, and their files stay in custody.
CREATE TABLE merged_items (
    id TEXT PRIMARY KEY,
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    recording_id TEXT REFERENCES recordings (id)  -- the copy, such as the MP3 of a master
);
CREATE INDEX merged_items_by_item ON merged_items (item_id);
CREATE INDEX merged_items_by_recording ON merged_items (recording_id);

CREATE TABLE change_sets (
    id INTEGER PRIMARY KEY,
    made_at TEXT NOT NULL DEFAULT (datetime()),
    description TEXT NOT NULL,
    undoes INTEGER REFERENCES change_sets (id)
);
CREATE INDEX change_sets_by_undoes ON change_sets (undoes);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    change_set_id INTEGER NOT NULL REFERENCES change_sets (id),
    subject_id TEXT NOT NULL,  -- an item, or for a 'file' a recording; the log outlives both
    kind TEXT NOT NULL,  -- 'value', 'access', 'correction', 'item', 'rows' or 'file'
    name TEXT NOT NULL,  -- the field, the corrected key, the rows' table, or what befell the file
    old TEXT,  -- JSON
    new TEXT  -- JSON
);
CREATE INDEX changes_by_set ON changes (change_set_id);
