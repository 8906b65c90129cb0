-- Views: curated and derived joined, a person's value winning.

CREATE VIEW searchable_items AS
SELECT id, recording_id, start_s, end_s FROM items WHERE recording_id IS NOT NULL AND NOT is_container;

CREATE VIEW item_overview AS
SELECT
    items.id,
    coalesce(
        (SELECT value FROM item_values WHERE item_id = items.id AND field = 'title'),
        file_facts.title,
        locations.stem,
        recordings.first_name
    ) AS title,
    coalesce(
        (SELECT group_concat(value, '; ') FROM item_values
         WHERE item_id = items.id AND field = 'performer'),
        file_facts.performer
    ) AS performer,
    recordings.kind,
    items.start_s,
    coalesce(items.end_s, file_facts.duration_s) AS end_s,
    items.is_container,
    items.access,
    items.recording_id,
    locations.root_id,
    locations.path,
    CASE
        WHEN EXISTS (
            SELECT 1 FROM locations WHERE recording_id = items.recording_id AND status = 'changed'
        ) THEN 'changed'
        WHEN items.recording_id IS NOT NULL THEN coalesce(locations.status, 'missing')
    END AS status,
    CASE locations.status WHEN 'present' THEN locations.sha256 ELSE (
        SELECT sha256 FROM hashes WHERE recording_id = items.recording_id AND sound = 'current'
        ORDER BY rowid DESC
    ) END AS sha256,
    file_facts.damage,
    file_facts.technical
FROM items
LEFT JOIN recordings ON recordings.id = items.recording_id
LEFT JOIN file_facts ON file_facts.recording_id = items.recording_id
LEFT JOIN locations ON locations.id = (
    SELECT id FROM locations WHERE recording_id = items.recording_id
    ORDER BY status != 'present', id LIMIT 1
);

-- What may be published: the strictest access of all spans that overlap an item, and nothing
-- while a change of its sound awaits a person's decision.
CREATE VIEW item_access AS
SELECT
    id,
    CASE
        WHEN EXISTS (
            SELECT 1 FROM locations WHERE recording_id = items.recording_id AND status = 'changed'
        ) THEN 'restricted'
        ELSE coalesce((
            SELECT other.access FROM items AS other
            WHERE other.recording_id = items.recording_id
                AND (other.end_s IS NULL OR other.end_s > items.start_s)
                AND (items.end_s IS NULL OR items.end_s > other.start_s)
            ORDER BY other.access = 'public', other.access = 'metadata' LIMIT 1
        ), access)
    END AS access
FROM items;
