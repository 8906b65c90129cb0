-- Studies: the user's own classifiers, clusters and tune families. Each item's suggestion, cluster
-- and family is a row of computed_values.

-- Curated: suggestions that a person turned down. Nothing suggests them again.
CREATE TABLE rejections (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    field TEXT NOT NULL,
    value TEXT NOT NULL COLLATE NOCASE,
    PRIMARY KEY (item_id, field, value)
) WITHOUT ROWID;

CREATE TRIGGER rejected_again BEFORE INSERT ON computed_values WHEN EXISTS (
    SELECT 1 FROM rejections WHERE item_id = new.item_id AND field = new.field AND value = new.value
) BEGIN
    SELECT RAISE(IGNORE);
END;
CREATE TRIGGER rejection_added AFTER INSERT ON rejections BEGIN
    DELETE FROM computed_values
    WHERE item_id = new.item_id AND field = new.field AND value = new.value COLLATE NOCASE;
END;
-- An extractor's labels return at once; a trained model sees the item as new.
CREATE TRIGGER rejection_removed AFTER DELETE ON rejections BEGIN
    DELETE FROM computed_values WHERE item_id = old.item_id AND field = old.field;
    DELETE FROM classified WHERE item_id = old.item_id AND field = old.field;
    INSERT INTO computed_values
    SELECT item_id, name, old.field, json_extract(label.value, '$[1]'),
        json_extract(label.value, '$[2]')
    FROM items JOIN item_features ON item_id = items.id, json_each(summary, '$.labels') AS label
    WHERE items.id = old.item_id AND json_extract(label.value, '$[0]') = old.field;
END;

-- Curated: pairs of items that a person says are, or are not, one tune.
CREATE TABLE family_corrections (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    other_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    same_tune INTEGER NOT NULL CHECK (same_tune IN (0, 1)),
    PRIMARY KEY (item_id, other_id)
) WITHOUT ROWID;
CREATE INDEX family_corrections_by_other ON family_corrections (other_id);

-- The rest is derived. Its rows go with the features that they came from, by the triggers below.

CREATE TABLE classifiers (
    field TEXT PRIMARY KEY,
    trained_at TEXT NOT NULL DEFAULT (datetime()),
    lineage TEXT NOT NULL,  -- the versions of the features that it learned from
    report TEXT NOT NULL,  -- JSON: how it was validated, and how well it did
    arrays BLOB NOT NULL  -- NumPy's .npz, with no pickle
);

CREATE TABLE classified (  -- the items that a field's classifier has judged
    item_id TEXT NOT NULL,
    field TEXT NOT NULL,
    PRIMARY KEY (item_id, field)
) WITHOUT ROWID;

CREATE TABLE clustering (  -- the latest, and so at most one row
    made_at TEXT NOT NULL DEFAULT (datetime()),
    report TEXT NOT NULL  -- JSON
);

CREATE TABLE cluster_places (
    item_id TEXT PRIMARY KEY,
    cluster INTEGER NOT NULL,  -- from 1, the largest first
    distance REAL NOT NULL,  -- from its cluster's centre
    x REAL NOT NULL,  -- on the map, from 0 to 1
    y REAL NOT NULL,
    cell INTEGER NOT NULL  -- of the self-organising map, row by row
) WITHOUT ROWID;
CREATE INDEX cluster_places_by_cluster ON cluster_places (cluster, distance);

-- The items whose melodies have been searched for, and what each search found.
CREATE TABLE family_searches (item_id TEXT PRIMARY KEY, version TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE family_links (
    item_id TEXT NOT NULL REFERENCES family_searches (item_id) ON DELETE CASCADE,
    other_id TEXT NOT NULL,
    strength REAL NOT NULL,  -- from 0 to 1
    PRIMARY KEY (item_id, other_id)
) WITHOUT ROWID;
CREATE INDEX family_links_by_other ON family_links (other_id);

CREATE TRIGGER studied_feature_stored AFTER INSERT ON item_features
WHEN new.name IN ('tonal', 'timbre', 'shape', 'instruments') BEGIN
    DELETE FROM computed_values WHERE item_id = new.item_id AND origin = 'trained';
    DELETE FROM classified WHERE item_id = new.item_id;
END;
CREATE TRIGGER studied_melody_stored AFTER INSERT ON item_features WHEN new.name = 'melody' BEGIN
    DELETE FROM family_searches WHERE item_id = new.item_id;
    DELETE FROM family_links WHERE other_id = new.item_id;
END;
CREATE TRIGGER studied_melody_removed AFTER DELETE ON item_features WHEN old.name = 'melody' BEGIN
    DELETE FROM computed_values
    WHERE item_id = old.item_id AND origin IN ('trained', 'cluster', 'family');
    DELETE FROM classified WHERE item_id = old.item_id;
    DELETE FROM cluster_places WHERE item_id = old.item_id;
    DELETE FROM family_searches WHERE item_id = old.item_id;
    DELETE FROM family_links WHERE other_id = old.item_id;
END;
