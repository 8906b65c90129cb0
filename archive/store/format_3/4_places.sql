-- Curated: the records of places and of people. An item is linked to a record by the name that was
-- typed, so only what a person decided is stored. The shipped places are in gazetteer.json, and
-- these rows add to them and correct them. Rows are added and deleted, never updated.
CREATE TABLE authorities (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('place', 'person'))
) WITHOUT ROWID;

CREATE TABLE authority_names (
    authority_id TEXT NOT NULL REFERENCES authorities (id),
    name TEXT NOT NULL,
    -- 'el', 'tr' or 'en' for a place's main names, and 'main' for a person's; 'other'; or
    -- 'withdrawn' for a shipped name that is wrong
    standing TEXT NOT NULL,
    PRIMARY KEY (authority_id, standing, name)
) WITHOUT ROWID;

CREATE TABLE authority_merges (
    authority_id TEXT PRIMARY KEY REFERENCES authorities (id),
    kept_id TEXT NOT NULL REFERENCES authorities (id)
) WITHOUT ROWID;

-- Which record a name means in one item, where it could mean several.
CREATE TABLE authority_links (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    authority_id TEXT REFERENCES authorities (id),  -- null: none of them
    PRIMARY KEY (item_id, kind, name)
) WITHOUT ROWID;

CREATE TABLE place_positions (
    authority_id TEXT PRIMARY KEY REFERENCES authorities (id),
    latitude REAL NOT NULL,
    longitude REAL NOT NULL
) WITHOUT ROWID;

-- Derived: the records and names whose items are to be indexed again, and a token that changes
-- with any record.
CREATE TABLE authorities_pending (authority_id TEXT NOT NULL, name TEXT NOT NULL);
CREATE TABLE authority_revision (token TEXT NOT NULL);
INSERT INTO authority_revision VALUES (hex(randomblob(16)));
CREATE TRIGGER authority_changed AFTER INSERT ON authorities_pending BEGIN
    UPDATE authority_revision SET token = hex(randomblob(16));
END;
CREATE TRIGGER authority_names_added AFTER INSERT ON authority_names BEGIN
    INSERT INTO authorities_pending VALUES (new.authority_id, new.name);
END;
CREATE TRIGGER authority_names_removed AFTER DELETE ON authority_names BEGIN
    INSERT INTO authorities_pending VALUES (old.authority_id, old.name);
END;
CREATE TRIGGER authority_merges_added AFTER INSERT ON authority_merges BEGIN
    INSERT INTO authorities_pending VALUES (new.authority_id, ''), (new.kept_id, '');
END;
CREATE TRIGGER authority_merges_removed AFTER DELETE ON authority_merges BEGIN
    INSERT INTO authorities_pending VALUES (old.authority_id, ''), (old.kept_id, '');
END;
CREATE TRIGGER place_positions_added AFTER INSERT ON place_positions BEGIN
    INSERT INTO authorities_pending VALUES (new.authority_id, '');
END;
CREATE TRIGGER place_positions_removed AFTER DELETE ON place_positions BEGIN
    INSERT INTO authorities_pending VALUES (old.authority_id, '');
END;
CREATE TRIGGER authority_links_added AFTER INSERT ON authority_links BEGIN
    INSERT INTO search_pending SELECT id FROM items WHERE id = new.item_id OR recording_id = (
        SELECT recording_id FROM items WHERE id = new.item_id AND is_container
    ) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER authority_links_removed AFTER DELETE ON authority_links BEGIN
    INSERT INTO search_pending SELECT id FROM items WHERE id = old.item_id OR recording_id = (
        SELECT recording_id FROM items WHERE id = old.item_id AND is_container
    ) ON CONFLICT DO NOTHING;
END;

-- One spelling may now stand for several records.
DROP TABLE search_terms;
CREATE TABLE search_terms (
    id INTEGER PRIMARY KEY,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    computed INTEGER NOT NULL,
    key TEXT NOT NULL,  -- the value without case or accents, or the id of its place or person
    UNIQUE (field, value, computed, key)
);
INSERT INTO search_pending SELECT id FROM items WHERE true ON CONFLICT DO NOTHING;
