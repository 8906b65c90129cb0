-- A song shows its tape's values until it has its own. They are copied after each change.
ALTER TABLE item_values ADD COLUMN inherited INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN number INTEGER;  -- of a song on its tape, for its title
ALTER TABLE changes ADD COLUMN was_inherited INTEGER NOT NULL DEFAULT 0;  -- `old` was a mere copy
CREATE INDEX split_tapes ON items (recording_id) WHERE is_container;

-- Curated: fields that a person has cleared on a song, whatever its tape says.
CREATE TABLE cleared_fields (
    item_id TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    field TEXT NOT NULL,
    PRIMARY KEY (item_id, field)
) WITHOUT ROWID;
