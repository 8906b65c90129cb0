-- A correction of the vocal forces is a value of that field, as one of the texture is.
DROP VIEW corrected_values;
CREATE VIEW corrected_values AS
SELECT item_id, name AS field, json_extract(value, '$') AS value FROM corrections
WHERE name IN ('makam', 'texture', 'vocal_forces') AND json_type(value) = 'text'
    AND NOT EXISTS (SELECT 1 FROM item_values WHERE item_id = corrections.item_id AND field = name);
