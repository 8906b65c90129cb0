-- Curated: people's decisions on access. They lie on a recording's own seconds, and stay there
-- when items move or go. archive/catalogue/timeline.py says what each kind does.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- in the order in which they were made
    kind TEXT NOT NULL CHECK (kind IN ('access', 'bar', 'embargo', 'lift', 'release', 'new sound')),
    recording_id TEXT REFERENCES recordings (id),  -- null for a record that awaits its sound
    start_s REAL NOT NULL,
    end_s REAL,  -- null: to the recording's end
    item_id TEXT,  -- under which it was made; the decision outlives the item
    access TEXT NOT NULL CHECK (access IN ('restricted', 'metadata', 'public')),
    until TEXT,  -- an embargo's end
    decided_in INTEGER REFERENCES change_sets (id),
    placed_in INTEGER REFERENCES change_sets (id),  -- later, if a record brought it to its file
    undone INTEGER NOT NULL DEFAULT 0  -- 1 if the first entry is, 2 if the second, 3 if both
);
CREATE INDEX decisions_by_recording ON decisions (recording_id, item_id);

ALTER TABLE items ADD COLUMN embargo TEXT;  -- the first day on which it may be published
ALTER TABLE change_sets ADD COLUMN made_by TEXT;  -- the user of the computer

-- A restriction holds for every known copy, so a pair is never forgotten.
ALTER TABLE same_sound ADD COLUMN recognised INTEGER NOT NULL DEFAULT 1;  -- 0: a person merged them
ALTER TABLE same_sound ADD COLUMN offset_s REAL;  -- how much later the sound lies in the other
ALTER TABLE same_sound ADD COLUMN last_decision INTEGER;  -- that they share, once they have parted

DROP TRIGGER pitch_stored;
CREATE TRIGGER pitch_stored AFTER INSERT ON recording_features WHEN new.name = 'pitch' BEGIN
    DELETE FROM sound_keys WHERE recording_id = new.recording_id;
END;
CREATE TRIGGER copy_merged AFTER INSERT ON merged_items BEGIN
    INSERT INTO same_sound (recording_id, other_id, recognised)
    SELECT min(recording_id, new.recording_id), max(recording_id, new.recording_id), 0
    FROM items WHERE id = new.item_id AND recording_id != new.recording_id
    ON CONFLICT DO UPDATE SET recognised = 0, offset_s = NULL, last_decision = NULL
    WHERE last_decision IS NOT NULL;
END;
CREATE TRIGGER copy_parted AFTER DELETE ON merged_items BEGIN
    UPDATE same_sound SET last_decision = (SELECT coalesce(max(id), 0) FROM decisions)
    WHERE old.recording_id IN (recording_id, other_id) AND NOT recognised AND last_decision IS NULL
        AND (SELECT recording_id FROM items WHERE id = old.item_id) IN (recording_id, other_id);
END;
-- The next ingest or publication finds their offsets.
DELETE FROM sound_keys
WHERE recording_id IN (SELECT recording_id FROM same_sound UNION SELECT other_id FROM same_sound);

-- What each table said of each item when it was imported, so that only news overrules an edit.
CREATE TABLE imported_cells (
    item_id TEXT NOT NULL,  -- it outlives the item, which a later ingest may add again
    table_name TEXT NOT NULL,
    folder TEXT,
    entry INTEGER,  -- null if the import changed nothing
    after_entry INTEGER NOT NULL,  -- the history's last entry once it was done
    cells TEXT NOT NULL  -- JSON: the values of each field that was new or had changed
);
CREATE INDEX imported_cells_by_item ON imported_cells (item_id);
