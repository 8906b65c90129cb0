-- Curated: the name that a person gave a family, on each item that was then in it. Items with one
-- `family_id` stay together, and apart from those with another.
CREATE TABLE family_names (
    item_id TEXT PRIMARY KEY REFERENCES items (id) ON DELETE CASCADE,
    family_id TEXT NOT NULL,
    name TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX family_names_by_family ON family_names (family_id);

-- The rest is derived. A link's `strength` is now the likeness of two outlines.
DELETE FROM family_links;
DELETE FROM family_searches;

CREATE TABLE family_reaches (
    item_id TEXT PRIMARY KEY REFERENCES family_searches (item_id) ON DELETE CASCADE,
    reach TEXT NOT NULL  -- JSON: where walks along the links end
);

-- The items around which families have to be grouped again.
CREATE TABLE family_pending (item_id TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TRIGGER family_searched AFTER INSERT ON family_searches BEGIN
    INSERT INTO family_pending VALUES (new.item_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER family_link_removed AFTER DELETE ON family_links BEGIN
    INSERT INTO family_pending VALUES (old.item_id), (old.other_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER family_correction_added AFTER INSERT ON family_corrections BEGIN
    INSERT INTO family_pending VALUES (new.item_id), (new.other_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER family_correction_removed AFTER DELETE ON family_corrections BEGIN
    INSERT INTO family_pending VALUES (old.item_id), (old.other_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER family_name_added AFTER INSERT ON family_names BEGIN
    INSERT INTO family_pending VALUES (new.item_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER family_name_removed AFTER DELETE ON family_names BEGIN
    INSERT INTO family_pending VALUES (old.item_id) ON CONFLICT DO NOTHING;
END;
