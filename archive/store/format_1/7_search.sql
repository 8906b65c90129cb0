-- Derived: what text search, years and facets read. Triggers list the items that have changed,
-- and archive/catalogue/search/index.py indexes them before the commit.

-- Corrections of the computed keys that are also fields.
CREATE VIEW corrected_values AS
SELECT item_id, name AS field, json_extract(value, '$') AS value FROM corrections
WHERE name IN ('makam', 'texture') AND json_type(value) = 'text'
    AND NOT EXISTS (SELECT 1 FROM item_values WHERE item_id = corrections.item_id AND field = name);

-- Every value that stands: a person's, else a suggestion.
CREATE VIEW field_values AS
SELECT item_id, field, value, 0 AS computed FROM item_values
UNION ALL
SELECT item_id, field, value, 0 FROM corrected_values
UNION ALL
SELECT item_id, field, value, 1 FROM suggestions
WHERE field NOT IN ('makam', 'texture')
    OR NOT EXISTS (SELECT 1 FROM corrections WHERE item_id = suggestions.item_id AND name = field);

CREATE TABLE search_items (  -- every item but containers
    number INTEGER PRIMARY KEY,  -- the rowid in search_words
    item_id TEXT NOT NULL UNIQUE,
    title_key TEXT,
    first_year INTEGER,
    last_year INTEGER,
    terms BLOB NOT NULL  -- ids of search_terms, as little-endian 32-bit integers
);

CREATE VIRTUAL TABLE search_words USING fts5(
    titles, rest, tokenize = 'ascii', detail = 'column', columnsize = 0
);

CREATE TABLE search_terms (
    id INTEGER PRIMARY KEY,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    computed INTEGER NOT NULL,
    key TEXT NOT NULL,  -- the value without case or accents
    UNIQUE (field, value, computed)
);

CREATE TABLE search_pending (item_id TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TRIGGER search_item_added AFTER INSERT ON items BEGIN
    INSERT INTO search_pending VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_item_changed AFTER UPDATE ON items BEGIN
    INSERT INTO search_pending VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_item_removed AFTER DELETE ON items BEGIN
    INSERT INTO search_pending VALUES (old.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_value_added AFTER INSERT ON item_values BEGIN
    INSERT INTO search_pending VALUES (new.item_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_value_changed AFTER UPDATE ON item_values BEGIN
    INSERT INTO search_pending VALUES (new.item_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_value_removed AFTER DELETE ON item_values BEGIN
    INSERT INTO search_pending VALUES (old.item_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_correction_added AFTER INSERT ON corrections BEGIN
    INSERT INTO search_pending VALUES (new.item_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_correction_removed AFTER DELETE ON corrections BEGIN
    INSERT INTO search_pending VALUES (old.item_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_label_added AFTER INSERT ON computed_values BEGIN
    INSERT INTO search_pending VALUES (new.item_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_label_changed AFTER UPDATE ON computed_values BEGIN
    INSERT INTO search_pending VALUES (new.item_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_label_removed AFTER DELETE ON computed_values BEGIN
    INSERT INTO search_pending VALUES (old.item_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_tags_added AFTER INSERT ON file_facts BEGIN
    INSERT INTO search_pending SELECT id FROM items WHERE recording_id = new.recording_id
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_file_added AFTER INSERT ON locations BEGIN
    INSERT INTO search_pending SELECT id FROM items WHERE recording_id = new.recording_id
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_file_removed AFTER DELETE ON locations BEGIN
    INSERT INTO search_pending SELECT id FROM items WHERE recording_id = old.recording_id
    ON CONFLICT DO NOTHING;
END;
