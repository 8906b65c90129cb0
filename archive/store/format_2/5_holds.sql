-- Derived, for people's own SQL: what holds each item back. Triggers list the recordings that have
-- changed, and archive/catalogue/access.py looks at them before the commit.
CREATE TABLE holds (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    access TEXT NOT NULL,  -- the most that it lets through
    until TEXT,
    reason TEXT NOT NULL
);
CREATE INDEX holds_by_item ON holds (item_id);

CREATE TABLE holds_pending (recording_id TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO holds_pending SELECT id FROM recordings;

CREATE TRIGGER holds_item_added AFTER INSERT ON items WHEN new.recording_id IS NOT NULL BEGIN
    INSERT INTO holds_pending VALUES (new.recording_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER holds_item_changed AFTER UPDATE ON items BEGIN
    DELETE FROM holds WHERE item_id = new.id;
    INSERT INTO holds_pending SELECT new.recording_id WHERE new.recording_id IS NOT NULL
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER holds_decided AFTER INSERT ON decisions WHEN new.recording_id IS NOT NULL BEGIN
    INSERT INTO holds_pending VALUES (new.recording_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER holds_undone AFTER UPDATE ON decisions WHEN new.recording_id IS NOT NULL BEGIN
    INSERT INTO holds_pending VALUES (new.recording_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER holds_copy_added AFTER INSERT ON same_sound BEGIN
    INSERT INTO holds_pending VALUES (new.recording_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER holds_copy_changed AFTER UPDATE ON same_sound BEGIN
    INSERT INTO holds_pending VALUES (new.recording_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER holds_file_changed AFTER UPDATE OF status ON locations BEGIN
    INSERT INTO holds_pending VALUES (new.recording_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER holds_file_added AFTER INSERT ON locations BEGIN
    INSERT INTO holds_pending VALUES (new.recording_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER holds_file_removed AFTER DELETE ON locations BEGIN
    INSERT INTO holds_pending VALUES (old.recording_id) ON CONFLICT DO NOTHING;
END;

-- What may be published today.
DROP VIEW item_access;
CREATE VIEW item_access AS
SELECT
    id,
    CASE
        WHEN access = 'restricted' OR is_container OR embargo > date('now', 'localtime')
            OR recording_id IN holds_pending THEN 'restricted'
        ELSE coalesce((
            SELECT holds.access FROM holds
            WHERE item_id = items.id AND (until IS NULL OR until > date('now', 'localtime'))
            ORDER BY holds.access = 'metadata' LIMIT 1
        ), access)
    END AS access
FROM items;
