-- An item with what its file says of it. A person's title or performer wins over the file's.
DROP VIEW item_overview;
CREATE VIEW item_overview AS
SELECT
    items.id,
    coalesce(
        (SELECT value FROM item_values WHERE item_id = items.id AND field = 'title'),
        coalesce(file_facts.title, locations.stem, recordings.first_name)
            || coalesce(' #' || items.number, '')
    ) AS title,
    coalesce(
        (SELECT group_concat(value, '; ') FROM item_values
         WHERE item_id = items.id AND field = 'performer'),
        file_facts.performer
    ) AS performer,
    coalesce(file_facts.title, locations.stem, recordings.first_name)
        || coalesce(' #' || items.number, '') AS file_title,
    file_facts.performer AS file_performer,
    recordings.kind,
    items.start_s,
    coalesce(items.end_s, file_facts.duration_s) AS end_s,
    items.start_s = 0 AND items.end_s IS NULL AS is_whole,
    items.is_container,
    items.stream,
    items.channel,
    CAST(coalesce((SELECT value FROM corrections WHERE item_id = items.id AND name = 'speed'), 1)
        AS REAL) AS speed,
    items.access,
    items.embargo,
    (SELECT id FROM items AS tape WHERE recording_id = items.recording_id AND is_container)
        AS tape_id,
    (SELECT access FROM items AS tape WHERE recording_id = items.recording_id AND is_container)
        AS tape_access,
    items.recording_id,
    locations.root_id,
    locations.path,
    locations.stem,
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
