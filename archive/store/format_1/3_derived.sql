-- Derived: what was computed, and can be computed again.

CREATE TABLE file_facts (
    recording_id TEXT PRIMARY KEY REFERENCES recordings (id) ON DELETE CASCADE,
    duration_s REAL NOT NULL,
    sound_sha256 TEXT NOT NULL,
    title TEXT,
    performer TEXT,
    damage TEXT,
    technical TEXT NOT NULL  -- JSON
);
CREATE INDEX file_facts_by_sound ON file_facts (sound_sha256);

CREATE TABLE recording_features (
    recording_id TEXT NOT NULL REFERENCES recordings (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    form TEXT,
    summary TEXT,
    data BLOB,
    PRIMARY KEY (recording_id, name)
);

CREATE TABLE item_features (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    form TEXT,
    summary TEXT,
    data BLOB,
    PRIMARY KEY (item_id, name)
);

-- The pipeline that last brought a recording and its items up to date. No row: it is due.
CREATE TABLE analysed (
    recording_id TEXT PRIMARY KEY REFERENCES recordings (id) ON DELETE CASCADE,
    stamp TEXT NOT NULL
) WITHOUT ROWID;

-- Keys that a recording shares with its copies; a null key where it has too little melody.
CREATE TABLE sound_keys (
    recording_id TEXT NOT NULL REFERENCES recordings (id) ON DELETE CASCADE,
    key INTEGER
);
CREATE INDEX sound_keys_by_key ON sound_keys (key);
CREATE INDEX sound_keys_by_recording ON sound_keys (recording_id);

-- Pairs of recordings that hold one sound in other bytes, as a master and its MP3 do.
CREATE TABLE same_sound (
    recording_id TEXT NOT NULL REFERENCES recordings (id) ON DELETE CASCADE,
    other_id TEXT NOT NULL REFERENCES recordings (id) ON DELETE CASCADE,
    PRIMARY KEY (recording_id, other_id)
) WITHOUT ROWID;
CREATE INDEX same_sound_by_other ON same_sound (other_id);

CREATE TRIGGER pitch_stored AFTER INSERT ON recording_features WHEN new.name = 'pitch' BEGIN
    DELETE FROM sound_keys WHERE recording_id = new.recording_id;
    DELETE FROM same_sound WHERE recording_id = new.recording_id OR other_id = new.recording_id;
END;

-- One random token, replaced whenever an index built from features may have become stale.
CREATE TABLE revision (token TEXT NOT NULL);
INSERT INTO revision VALUES (hex(randomblob(8)));

CREATE TRIGGER analysis_stored AFTER INSERT ON analysed BEGIN
    UPDATE revision SET token = hex(randomblob(8));
END;
CREATE TRIGGER item_added AFTER INSERT ON items BEGIN
    DELETE FROM analysed WHERE recording_id = new.recording_id;
    UPDATE revision SET token = hex(randomblob(8));
END;
CREATE TRIGGER item_moved AFTER UPDATE OF recording_id, start_s, end_s, is_container ON items BEGIN
    DELETE FROM item_features WHERE item_id = new.id;
    DELETE FROM analysed WHERE recording_id = new.recording_id;
    UPDATE revision SET token = hex(randomblob(8));
END;
CREATE TRIGGER item_removed AFTER DELETE ON items BEGIN
    UPDATE revision SET token = hex(randomblob(8));
END;
CREATE TRIGGER correction_added AFTER INSERT ON corrections BEGIN
    DELETE FROM analysed WHERE recording_id = (SELECT recording_id FROM items WHERE id = new.item_id);
END;
CREATE TRIGGER correction_changed AFTER UPDATE ON corrections BEGIN
    DELETE FROM analysed WHERE recording_id = (SELECT recording_id FROM items WHERE id = new.item_id);
END;
CREATE TRIGGER correction_removed AFTER DELETE ON corrections BEGIN
    DELETE FROM analysed WHERE recording_id = (SELECT recording_id FROM items WHERE id = old.item_id);
END;
