-- Computed values of fields, for filters and facets. They never enter item_values by themselves.

CREATE TABLE computed_values (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    origin TEXT NOT NULL,  -- an extractor's name, or 'trained' for a model of the user's own
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    probability REAL,
    PRIMARY KEY (item_id, field, origin, value)
) WITHOUT ROWID;
CREATE INDEX computed_values_by_value ON computed_values (field, value);

-- An extractor lists them in its summary, as "labels": [[field, value, probability], ...].
CREATE TRIGGER labels_stored AFTER INSERT ON item_features BEGIN
    DELETE FROM computed_values WHERE item_id = new.item_id AND origin = new.name;
    INSERT INTO computed_values
    SELECT new.item_id, new.name, json_extract(label.value, '$[0]'),
        json_extract(label.value, '$[1]'), json_extract(label.value, '$[2]')
    FROM json_each(new.summary, '$.labels') AS label;
END;
CREATE TRIGGER labels_removed AFTER DELETE ON item_features BEGIN
    DELETE FROM computed_values WHERE item_id = old.item_id AND origin = old.name;
END;

-- What stands for a field that no person has filled: the user's own model, else a shipped one.
CREATE VIEW suggestions AS
SELECT item_id, field, value, probability, origin FROM computed_values AS computed
WHERE NOT EXISTS (
        SELECT 1 FROM item_values WHERE item_id = computed.item_id AND field = computed.field
    )
    AND (origin = 'trained' OR NOT EXISTS (
        SELECT 1 FROM computed_values
        WHERE item_id = computed.item_id AND field = computed.field AND origin = 'trained'
    ));
