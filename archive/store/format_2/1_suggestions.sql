-- Curated: values that a person accepted singly, from among several that were suggested.
CREATE TABLE acceptances (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (item_id, field, value)
) WITHOUT ROWID;

-- The computed values that stand. A person's value or correction ends them, but an accepted
-- suggestion ends only itself. The user's own model goes before a shipped one.
DROP VIEW suggestions;
CREATE VIEW suggestions AS
SELECT item_id, field, value, probability, origin FROM computed_values AS computed
WHERE NOT EXISTS (
        SELECT 1 FROM item_values AS entered
        WHERE item_id = computed.item_id AND field = computed.field
            AND (value = computed.value COLLATE NOCASE OR NOT EXISTS (
                SELECT 1 FROM acceptances
                WHERE item_id = entered.item_id AND field = entered.field AND value = entered.value
            ))
    )
    AND NOT EXISTS (
        SELECT 1 FROM corrections WHERE item_id = computed.item_id AND name = computed.field
    )
    AND (origin = 'trained' OR NOT EXISTS (
        SELECT 1 FROM computed_values
        WHERE item_id = computed.item_id AND field = computed.field AND origin = 'trained'
    ));

-- An item's effective values.
DROP VIEW field_values;
CREATE VIEW field_values AS
SELECT item_id, field, value, 0 AS computed FROM item_values
UNION ALL
SELECT item_id, field, value, 0 FROM corrected_values
UNION ALL
SELECT item_id, field, value, 1 FROM suggestions;

INSERT INTO search_pending SELECT id FROM items WHERE true ON CONFLICT DO NOTHING;
